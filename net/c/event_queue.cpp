#include "c/event_queue.hpp"

#include "muster/attributes.hpp"

namespace muster::c {
namespace {

constexpr muster_seat blank_seat{0, 0, 0, 0, "", "", "", 0, 0, 0};
constexpr muster_event blank_event{0, 0, MUSTER_OK, "", 0, 0, "", "", 0};

}  // namespace

void EventQueue::clear() {
  events_.clear();
  seats_.clear();
  texts_.clear();
  taken_ = 0;
}

const muster_seat* EventQueue::seat(std::size_t index) const {
  if (taken_ == 0 || index >= events_[taken_ - 1].event.seat_count) return nullptr;
  return &seats_[events_[taken_ - 1].first_seat + index];
}

void EventQueue::on_match_found(const Match& match) {
  const std::size_t first_seat = seats_.size();
  for (std::size_t side = 0; side < match.teams.size(); ++side) {
    const Team& team = match.teams[side];
    auto role = team.roles.begin();
    for (const Ticket& ticket : team.tickets) {
      for (std::size_t position = 0; position < ticket.players().size(); ++position)
        add_seat(ticket, position, role == team.roles.end() ? "" : names_.name_of(*role++), side);
    }
    for (const Bot& bot : team.bots) {
      muster_seat& seat = seats_.emplace_back(blank_seat);
      seat.rating = bot.rating;
      if (bot.role) seat.role = keep(names_.name_of(*bot.role));
      seat.team = static_cast<std::uint32_t>(side);
      seat.is_bot = 1;
    }
  }
  muster_event& event = events_.emplace_back(Kept{blank_event, first_seat}).event;
  event.kind = MUSTER_MATCH;
  event.match = static_cast<std::uint64_t>(match.id);
  event.mode = keep(names_.name_of(match.mode));
  if (match.datacenter) event.datacenter = keep(names_.name_of(*match.datacenter));
  event.seat_count = seats_.size() - first_seat;
}

void EventQueue::add_ending(const Ticket& ticket, Code cause, std::string_view reason) {
  muster_event& event = events_.emplace_back(Kept{blank_event, seats_.size()}).event;
  event.kind = MUSTER_TICKET_ENDED;
  event.code = static_cast<muster_code>(cause);
  event.reason = keep(reason);
  event.ticket = static_cast<std::uint64_t>(ticket.id());
  event.mode = keep(names_.name_of(ticket.mode()));
  event.seat_count = ticket.players().size();
  for (std::size_t position = 0; position < event.seat_count; ++position)
    add_seat(ticket, position, "", 0);
}

void EventQueue::add_seat(const Ticket& ticket, std::size_t position, std::string_view role,
                          std::size_t team) {
  const Player player = ticket.player(position);
  muster_seat& seat = seats_.emplace_back(blank_seat);
  seat.player = static_cast<std::uint64_t>(player.id);
  seat.ticket = static_cast<std::uint64_t>(ticket.id());
  seat.rating = attributes::rating_in(ticket, position, names_.name_of(ticket.mode()), role).rating;
  seat.role = keep(role);
  seat.payload = keep(player.payload);
  seat.payload_size = player.payload.size();
  seat.team = static_cast<std::uint32_t>(team);
}

const char* EventQueue::keep(std::string_view text) {
  return text.empty() ? "" : texts_.emplace_back(text).c_str();
}

}  // namespace muster::c
