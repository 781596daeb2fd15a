#include "server/service/publisher.hpp"

#include <utility>

#include "base/numbers.hpp"
#include "muster/attributes.hpp"
#include "server/service/state.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net {

void Publisher::publish(wire::Event::Body body) {
  wire::Event event{.body = std::move(body)};
  append(event);
}

void Publisher::append(wire::Event& event) {
  event.sequence = state_.events.end();
  event.time_us = state_.wall_us;
  state_.events.append(event, state_.now);
  ++events;
}

void Publisher::on_accepted(const Accepted& event) {
  if (state_.log.shows(Log::Level::debug))
    state_.log.debug("ticket_accepted",
                     {{"ticket", event.ticket.id()},
                      {"trace", event.ticket.trace()},
                      {"traceparent", event.ticket.attribute(attributes::traceparent)},
                      {"mode", state_.matchmaker().name_of(event.ticket.mode())}});
}

// If no request awaits it, the lobby requeued it, and its backend believes that it waits.
void Publisher::on_rejected(const Rejected& event) {
  if (!state_.admissions.take(event))
    end_ticket(event.ticket, event.code, std::string{event.reason});
}

void Publisher::on_update_answered(const UpdateAnswered& event) {
  state_.admissions.last_update =
      event.refusal ? outcome_of(*event.refusal) : wire::Outcome{.id = number_of(event.id)};
}

void Publisher::on_match_failed(const MatchFailed& event) {
  const bool is_explained = event.explain && explanations_left_ > 0;
  if (is_explained) --explanations_left_;
  end_ticket(event.ticket, event.cause,
             is_explained ? event.explain().summary : std::string{event.reason});
}

void Publisher::end_ticket(const Ticket& ticket, Code cause, std::string reason) {
  if (state_.is_draining && cause == Code::mode_closed) {
    cause = Code::shutting_down;
    reason = "the server is shutting down";
  }
  using enum Metrics::Ending;
  const Metrics::Ending other = cause == Code::cancelled ? cancelled : withdrawn;
  state_.metrics.tickets_ended.add(cause == Code::match_timeout ? timed_out : other);
  if (cause == Code::match_timeout) state_.queue_metrics.note_timeout(ticket);
  for (TrafficObserver* observer : state_.observers)
    observer->on_ticket_ended(moment(), ticket, cause);
  state_.log.debug("ticket_ended",
                   {{"ticket", ticket.id()}, {"trace", ticket.trace()}, {"code", cause}});
  publish(wire::TicketEnded{to_wire(ticket, state_.now, state_.matchmaker()), cause,
                            std::move(reason)});
}

TrafficObserver::Moment Publisher::moment() const {
  return {state_.matchmaker(), state_.now, state_.wall_us};
}

void Publisher::count_matched(const Match& match, bool is_backfill) {
  matched_tickets += match.tickets.size();
  state_.queue_metrics.note_match(match, is_backfill);
  for (TrafficObserver* observer : state_.observers)
    observer->on_match(moment(), match, is_backfill);
  if (!state_.log.shows(Log::Level::debug)) return;
  for (const Ticket& ticket : match.tickets) {
    state_.log.debug("ticket_matched",
                     {{"ticket", ticket.id()}, {"trace", ticket.trace()}, {"match", match.id}});
  }
}

void Publisher::on_match_found(const Match& match) {
  ++matches;
  count_matched(match, false);
  auto& described = std::get<wire::Match>(match_event_.body);
  describe(match, state_.matchmaker(), described);
  for (std::size_t team = 0;
       const double chance : odds(state_.matchmaker().rules(match.mode), match))
    described.teams[team++].odds = chance;
  append(match_event_);
  state_.history.note_match(match, described);
}

void Publisher::on_backfill_found(const BackfillFound& event) {
  count_matched(event.match, true);
  wire::Backfill backfill{{}, event.revision, static_cast<std::uint32_t>(event.open_seats)};
  describe(event.match, state_.matchmaker(), backfill.match);
  state_.history.note_backfill(event.match, backfill.match);
  publish(std::move(backfill));
}

void Publisher::on_queue_changed(const QueueChanged& /*event*/) {
  state_.watches.touch(wire::Watch::Of::queues);
}

void Publisher::on_offer_ended(const OfferEnded& event) {
  publish(wire::OfferEnded{event.match, event.cause});
}

void Publisher::on_plugin_failed(const PluginFailed& event) {
  state_.log.error("plugin_failed",
                   {{"mode", state_.matchmaker().name_of(event.mode)}, {"reason", event.reason}});
}

void Publisher::on_party_changed(const PartyChanged& event) {
  state_.watches.touch(wire::Watch::Of::party, number_of(event.party.id));
  publish(to_wire(event.party, state_.matchmaker()));
}

void Publisher::on_member_left(const MemberLeft& event) {
  publish(wire::MemberLeft{event.party, event.player, event.reason, event.was_queued});
}

void Publisher::on_invitation_changed(const InvitationChanged& event) {
  publish(wire::Invitation{event.party, event.player, event.state});
}

void Publisher::on_instance_command(const InstanceCommand& command) {
  // Without game servers, it may still have stored matches that had some.
  if (state_.game_servers != nullptr) state_.game_servers->send(command);
}

void Publisher::on_instance_requested(const InstanceRequested& event) {
  if (state_.game_servers != nullptr)
    state_.game_servers->request(to_wire(event, state_.matchmaker()));
}

void Publisher::on_ready_check_started(const ReadyCheckStarted& event) {
  publish(
      wire::ReadyCheck{event.match, event.players, milliseconds_of(event.deadline - event.time)});
}

void Publisher::on_assignment(const Assignment& event) {
  const PlayerIds::Entry* const text = state_.player_ids.find(event.player);
  state_.log.info("assignment", {{"match", event.match},
                                 {"player", text != nullptr ? text->id : "", event.player},
                                 {"instance", event.instance},
                                 {"trace", event.trace},
                                 {"traceparent", event.traceparent}});
  publish(to_wire(event));
}

void Publisher::on_player_released(const PlayerReleased& event) {
  state_.player_ids.note_released(event.player, event.match);
  publish(wire::Released{event.match, event.player, event.has_played});
}

void Publisher::on_match_changed(const MatchChanged& event) {
  state_.watches.touch(wire::Watch::Of::match, number_of(event.match));
}

void Publisher::on_match_aborted(const MatchAborted& event) {
  state_.log.write(event.cause == Code::no_instance ? Log::Level::warn : Log::Level::info,
                   "match_aborted", {{"match", event.match}, {"code", event.cause}});
  state_.history.note_abort(event.match);
  publish(wire::MatchAborted{event.match, event.cause});
}

void Publisher::on_ticket_returned(const TicketReturned& event) {
  for (TrafficObserver* observer : state_.observers) {
    if (event.requeued) observer->on_ticket_requeued(*event.requeued);
  }
  const Ticket ticket = event.ticket.view();
  publish(wire::TicketReturned{ticket.id(),
                               event.requeued.value_or(TicketId{}),
                               {ticket.players().begin(), ticket.players().end()}});
}

void Publisher::on_player_penalised(const PlayerPenalised& event) {
  publish(wire::Penalised{event.player, event.offence, milliseconds_of(event.until - event.time)});
}

void Publisher::on_bot_replaced(const BotReplaced& event) {
  publish(wire::BotReplaced{event.match, event.player, event.is_played_by_bot});
}

void Publisher::on_game_ended(const GameEnded& event) {
  state_.metrics.games_ended.Increment();
  state_.log.info("game_ended",
                  {{"match", event.record.match},
                   {"reason", event.reason},
                   {"ending", schema::type_of<EndReason>().choices.at(number_of(event.reason))}});
  state_.history.note_game(event.record, event.reason);
  publish(wire::GameEnded{event.record.match, event.record.mode, event.reason,
                          to_wire(event.record.result)});
}

void Publisher::on_outage_changed(const OutageChanged& event) {
  const auto& [build, datacenter, mode] = event.spec;
  state_.log.write(event.is_paused ? Log::Level::error : Log::Level::info,
                   event.is_paused ? "outage_began" : "outage_ended",
                   {{"mode", mode}, {"datacenter", datacenter}, {"build", build}});
}

void Publisher::on_ratings_changed(const RatingsChanged& event) {
  wire::RatingsChanged changed{.match = event.match, .mode = event.mode, .roles = event.roles};
  for (const auto& [player, before, after] : event.updates)
    changed.updates.push_back({player, before, after});
  state_.history.note_ratings(event);
  publish(std::move(changed));
}

void Publisher::on_start_failed(const StartFailed& event) {
  state_.queue_metrics.note_failed_start(event.spec);
  for (TrafficObserver* observer : state_.observers) observer->on_start_failed(event.spec);
}

}  // namespace muster::net
