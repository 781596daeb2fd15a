#include "server/api/ticket_states.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net::api {
namespace {

void copy_info(const wire::TicketInfo& info, TicketState& ticket) {
  ticket.mode = info.mode;
  ticket.players = info.players;
  ticket.waited_ms = info.waited_ms;
  if (!info.traceparent.empty()) ticket.traceparent = info.traceparent;
}

TicketStatus status_after(Code cause) {
  if (cause == Code::cancelled) return TicketStatus::cancelled;
  return cause == Code::match_timeout ? TicketStatus::timed_out : TicketStatus::withdrawn;
}

}  // namespace

void TicketStates::follow_events(std::uint64_t most) {
  const EventLog& log = state_.events;
  next_event_ = std::max(next_event_, log.first());
  for (; next_event_ < log.end() && most > 0; ++next_event_, --most)
    note(state_.events.decode(next_event_));
  if (next_event_ == log.end()) forget_the_expired();
}

void TicketStates::forget_the_expired() {
  const EventLog& log = state_.events;
  // Tickets end in about the order of their ids, so one that is kept holds few others back.
  while (!endings_.empty() && endings_.begin()->second < log.first())
    endings_.erase(endings_.begin());
  for (; !reviews_.empty() && reviews_.front().sequence < log.first(); reviews_.pop_front()) {
    const TicketId ticket = reviews_.front().ticket;
    if (const TicketId latest = latest_id_of(ticket); waiting(latest) || ending_of(latest)) {
      reviews_.push_back({log.end(), ticket});
    } else {
      requeued_.erase(ticket);
    }
  }
}

void TicketStates::note(const wire::Event& event) {
  if (const wire::Match* const match = match_in(event)) {
    for (const wire::Team& team : match->teams) {
      for (const wire::TicketInfo& ticket : team.tickets) endings_[ticket.id] = event.sequence;
    }
  } else if (const auto* const ended = std::get_if<wire::TicketEnded>(&event.body)) {
    endings_[ended->ticket.id] = event.sequence;
  } else if (const auto* const returned = std::get_if<wire::TicketReturned>(&event.body)) {
    if (returned->requeued <= returned->ticket) return;
    requeued_[returned->ticket] = returned->requeued;
    reviews_.push_back({event.sequence, returned->ticket});
  }
}

// Each link leads to a greater id, so this ends.
TicketId TicketStates::latest_id_of(TicketId id) const {
  for (auto link = requeued_.find(id); link != requeued_.end(); link = requeued_.find(id))
    id = link->second;
  return id;
}

std::optional<Ticket> TicketStates::waiting(TicketId id) const {
  const std::vector<Ticket> next =
      state_.matchmaker().tickets_after(TicketId{number_of(id) - 1}, 1);
  return !next.empty() && next.front().id() == id ? std::optional{next.front()} : std::nullopt;
}

std::optional<std::uint64_t> TicketStates::ending_of(TicketId id) const {
  const auto found = endings_.find(id);
  if (found == endings_.end() || found->second < state_.events.first()) return std::nullopt;
  return found->second;
}

TicketState TicketStates::find(TicketId id) {
  TicketState ticket{.id = id, .status = TicketStatus::forgotten};
  std::optional<Ticket> queued = ending_of(id) ? std::nullopt : waiting(id);
  if (!queued) {
    follow_events(~std::uint64_t{0});
    if (latest_id_of(id) != id) {
      id = ticket.requeued_as = latest_id_of(id);
      queued = waiting(id);
    }
  }
  if (queued) {
    ticket.status = TicketStatus::waiting;
    copy_info(to_wire(*queued, state_.now, state_.matchmaker()), ticket);
    return ticket;
  }
  if (!ending_of(id)) return ticket;

  const wire::Event event = state_.events.decode(*ending_of(id));
  if (const auto* const ended = std::get_if<wire::TicketEnded>(&event.body)) {
    ticket.status = status_after(ended->code);
    ticket.code = ended->code;
    ticket.reason = ended->reason;
    copy_info(ended->ticket, ticket);
  } else if (const wire::Match* const match = match_in(event)) {
    describe_match(id, *match, ticket);
  }
  return ticket;
}

void TicketStates::describe_match(TicketId id, wire::Match match, TicketState& ticket) const {
  for (const wire::Team& team : match.teams) {
    const auto own = std::ranges::find(team.tickets, id, &wire::TicketInfo::id);
    if (own != team.tickets.end()) copy_info(*own, ticket);
  }
  ticket.mode = match.mode;
  ticket.match = std::move(match);
  ticket.status = TicketStatus::matched;
  if (state_.game_servers == nullptr) return;

  bool is_held = false;
  for (const wire::PlayerInfo& player : ticket.players) {
    const Whereabouts where = state_.hub.lobby().locate(state_.now, player.id);
    if (where.match != ticket.match->id) continue;
    is_held = true;
    if (where.must_answer) ticket.status = TicketStatus::ready_check;
    if (!where.assignment) continue;
    ticket.status = TicketStatus::assigned;
    if (!ticket.assignment)
      ticket.assignment = {where.assignment->endpoint.address, where.assignment->endpoint.port};
    ticket.assignment->tokens.push_back({player.id, where.assignment->token});
  }
  if (!is_held) ticket.status = TicketStatus::released;
}

}  // namespace muster::net::api
