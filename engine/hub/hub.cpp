#include "muster/hub.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "hub/ticket_builder.hpp"
#include "lobby/machine.hpp"
#include "machine/first_exception.hpp"

namespace muster {

/// Passes each part's events to the parts that need them, and to the host.
class Hub::Wiring final : public Listener, public PartyListener, public LobbyListener {
 public:
  Wiring(Rules first_rules, const HubHost& host, Options options)
      : rules{std::move(first_rules)},
        matchmaker{rules, guarded(std::move(options))},
        lobby{rules, {host.spawner, host.signer, *this, &matchmaker}},
        ticket_builder{matchmaker, lobby, host.profiles, rules},
        parties{rules.parties, ticket_builder, *this},
        host_{host} {}

  /// The queue comes last, so that it sees the tickets that deadlines have returned or cancelled.
  template <class Run>
  void step(Time now, const Run& run_the_queue) {
    each([&] { lobby.tick(now); }, [&] { parties.tick(now); }, [&] { cancel_all(now); },
         run_the_queue);
  }

  Rules rules;
  Matchmaker matchmaker;
  Lobby lobby;
  hub::TicketBuilder ticket_builder;
  Parties parties;

 private:
  /// Takes every step even if the host's listener throws in one, and then throws the first
  /// exception.
  template <class... Steps>
  static void each(const Steps&... steps) {
    machine::FirstException thrown;
    (thrown.catch_from(steps), ...);
    thrown.rethrow();
  }

  // The ticket builder has asked the lobby too, but not every ticket comes through it, and a player
  // can be held or penalised between then and admission.
  Options guarded(Options options) {
    options.gatekeeper = [this, hosts = std::move(options.gatekeeper)](Time now,
                                                                       const Ticket& ticket) {
      const Verdict refusal = lobby.objection_to(now, ticket.players());
      return refusal || !hosts ? refusal : hosts(now, ticket);
    };
    return options;
  }

  // A cancel that found the queue full must be in before the next match. Admitting makes room.
  void cancel_all(Time now) {
    for (ticket_builder.retry_cancels(); ticket_builder.has_cancels();
         ticket_builder.retry_cancels())
      matchmaker.admit(now, *this);
  }

  void tell_parties(const Match& match) {
    for (const Ticket& ticket : match.tickets) {
      if (ticket.party() != PartyId{})
        parties.ticket_matched(match.time, ticket.party(), ticket.id());
    }
  }

  // A listener may have changed a party since this tick matched it.
  void remove_former_members(const Match& match) {
    for (const Ticket& ticket : match.tickets) {
      if (ticket.party() == PartyId{}) continue;
      for (const PlayerId player : ticket.players()) {
        const Party* const party = parties.party_of(player);
        if (party == nullptr || party->id != ticket.party())
          remove_from_match(match.time, player, std::nullopt);
      }
    }
  }

  void remove_from_match(Time now, PlayerId player, std::optional<PlayerId> culprit) {
    lobby::Machine& machine = lobby::Machine::of(lobby);
    machine.run(now, [&] { machine.games.remove_before_game(player, culprit); });
  }

  void tell_party_of_failure(Time now, const Ticket& ticket) {
    if (ticket.party() != PartyId{}) parties.ticket_failed(now, ticket.party(), ticket.id());
  }

  void on_match_found(const Match& match) override {
    const std::string_view place = match.datacenter ? matchmaker.name_of(*match.datacenter) : "";
    each([&] { tell_parties(match); }, [&] { host_.listener.on_match_found(match); },
         [&] {
           if (host_.runs_games)
             std::ignore = lobby.take(match.time, match, matchmaker.name_of(match.mode), place);
         },
         [&] { remove_former_members(match); });
  }

  void on_backfill_found(const BackfillFound& event) override {
    each([&] { tell_parties(event.match); }, [&] { host_.listener.on_backfill_found(event); },
         [&] {
           if (host_.runs_games) lobby.take(event.match.time, event);
         },
         [&] { remove_former_members(event.match); });
  }

  void on_offer_ended(const OfferEnded& event) override {
    each([&] { lobby.offer_ended(event.time, event.match); },
         [&] { host_.listener.on_offer_ended(event); });
  }

  void on_rejected(const Rejected& event) override {
    each([&] { tell_party_of_failure(event.time, event.ticket); },
         [&] { host_.listener.on_rejected(event); });
  }

  void on_match_failed(const MatchFailed& event) override {
    each([&] { tell_party_of_failure(event.time, event.ticket); },
         [&] { host_.listener.on_match_failed(event); });
  }

  void on_member_left(const MemberLeft& event) override {
    const Party* const rest = parties.find(event.party);
    const bool is_own_choice = event.reason <= LeaveReason::disconnected;
    std::optional<PlayerId> culprit;
    if (is_own_choice) culprit = event.player;
    if (event.reason == LeaveReason::kicked && rest != nullptr) culprit = rest->leader;
    // Nobody else loses their place in the queue to a party of one.
    const bool is_dodge = event.was_queued && is_own_choice && rest != nullptr;
    each([&] { host_.listener.on_member_left(event); },
         [&] {
           if (is_dodge) lobby.penalise(event.time, event.player, Offence::left_party);
           if (event.was_in_match) remove_from_match(event.time, event.player, culprit);
         });
  }

  void on_player_released(const PlayerReleased& event) override {
    each(
        [&] {
          std::ignore = parties.return_from_match(event.time, event.player, event.has_played);
        },
        [&] { host_.listener.on_player_released(event); });
  }

  void on_ticket_returned(const TicketReturned& event) override {
    const Ticket ticket = event.ticket.view();
    each(
        [&] {
          if (event.requeued && ticket.party() != PartyId{})
            parties.ticket_requeued(event.time, ticket.party(), ticket.id(), *event.requeued);
        },
        [&] { host_.listener.on_ticket_returned(event); });
  }

  void on_game_ended(const GameEnded& event) override {
    // The lobby has checked the result, and the queue the ratings.
    const std::vector<RatingUpdate> updates =
        record(event.record, event.rules, host_.profiles).value();
    each([&] { host_.listener.on_game_ended(event); },
         [&] {
           if (!updates.empty())
             host_.listener.on_ratings_changed({event.time, event.record.match, event.record.mode,
                                                updates, roles_of(updates, event.record)});
         });
  }

  void on_accepted(const Accepted& event) override { host_.listener.on_accepted(event); }
  void on_cancel_answered(const CancelAnswered& event) override {
    host_.listener.on_cancel_answered(event);
  }
  void on_update_answered(const UpdateAnswered& event) override {
    host_.listener.on_update_answered(event);
  }
  void on_queue_changed(const QueueChanged& event) override {
    host_.listener.on_queue_changed(event);
  }
  void on_question(const Question& event) override { host_.listener.on_question(event); }
  void on_plugin_failed(const PluginFailed& event) override {
    host_.listener.on_plugin_failed(event);
  }
  void on_party_changed(const PartyChanged& event) override {
    host_.listener.on_party_changed(event);
  }
  void on_invitation_changed(const InvitationChanged& event) override {
    host_.listener.on_invitation_changed(event);
  }
  void on_instance_command(const InstanceCommand& event) override {
    host_.listener.on_instance_command(event);
  }
  void on_ready_check_started(const ReadyCheckStarted& event) override {
    host_.listener.on_ready_check_started(event);
  }
  void on_assignment(const Assignment& event) override { host_.listener.on_assignment(event); }
  void on_match_changed(const MatchChanged& event) override {
    host_.listener.on_match_changed(event);
  }
  void on_match_aborted(const MatchAborted& event) override {
    host_.listener.on_match_aborted(event);
  }
  void on_player_penalised(const PlayerPenalised& event) override {
    host_.listener.on_player_penalised(event);
  }
  void on_bot_replaced(const BotReplaced& event) override { host_.listener.on_bot_replaced(event); }
  void on_instance_requested(const InstanceRequested& event) override {
    host_.listener.on_instance_requested(event);
  }
  void on_outage_changed(const OutageChanged& event) override {
    host_.listener.on_outage_changed(event);
  }
  void on_start_failed(const StartFailed& event) override { host_.listener.on_start_failed(event); }

  const HubHost host_;
};

Hub::Hub(const Rules& rules, const HubHost& host, Options options)
    : wiring_{std::make_unique<Wiring>(rules, host, std::move(options))} {}

Hub::~Hub() = default;

Result<TicketId> Hub::enqueue(Time now, std::span<const Entrant> players, const Wish& wish,
                              const Provenance& provenance) {
  return wiring_->ticket_builder.enqueue(now, players, wish, PartyId{}, provenance);
}

void Hub::tick(Time now) {
  wiring_->step(now, [&] { wiring_->matchmaker.tick(now, *wiring_); });
}

bool Hub::tick_some(Time now, std::size_t tickets) {
  bool is_whole = true;
  wiring_->step(now, [&] { is_whole = wiring_->matchmaker.tick_some(now, *wiring_, tickets); });
  return is_whole;
}

void Hub::admit(Time now) {
  wiring_->step(now, [&] { wiring_->matchmaker.admit(now, *wiring_); });
}

std::optional<Time> Hub::next_due() const {
  std::optional<Time> first;
  for (const std::optional<Time> due :
       {wiring_->matchmaker.next_due(), wiring_->lobby.next_due(), wiring_->parties.next_due()}) {
    if (due && (!first || due < first)) first = due;
  }
  return first;
}

std::optional<RulesError> Hub::replace_rules(Time now, const Rules& rules) {
  if (auto error = wiring_->matchmaker.replace_rules(rules)) return error;
  wiring_->rules = rules;
  wiring_->parties.set_rules(rules.parties);
  return wiring_->lobby.replace_rules(now, rules);
}

Whereabouts Hub::locate(Time now, PlayerId player) const {
  Whereabouts whereabouts = wiring_->lobby.locate(now, player);
  if (const std::optional<Ticket> ticket = wiring_->matchmaker.find_ticket(player)) {
    whereabouts.place = Whereabouts::Place::queued;
    whereabouts.ticket = ticket->id();
  }
  return whereabouts;
}

Matchmaker& Hub::matchmaker() {
  return wiring_->matchmaker;
}

Parties& Hub::parties() {
  return wiring_->parties;
}

Lobby& Hub::lobby() {
  return wiring_->lobby;
}

}  // namespace muster
