#include "matching/admission.hpp"

#include <algorithm>

namespace muster::matching {

void Admission::prepare(std::span<std::byte* const> commands, Time now) const {
  const Time earliest = now - limits::duration;
  for (std::byte* command : commands) {
    if (!is_ticket(kind_of(command))) continue;
    TicketRecord& ticket = TicketRecord::at(command);
    room_.prefetch_players(ticket);
    ticket.queued_at = std::max(earliest, std::min(ticket.queued_at, now));
    if (has_known_mode(ticket)) ticket.rating = room_.mode_of(ticket).rating_of(ticket);
  }
}

std::string Admission::explain(Code objection, const TicketRecord& ticket) const {
  using std::to_string;
  switch (objection) {
    case Code::unknown_mode:
      return "the rules have no mode number " + to_string(static_cast<int>(ticket.mode));
    case Code::party_too_large:
      return "a party of " + to_string(ticket.party_size) + " does not fit a team of " +
             to_string(room_.mode_of(ticket).team_size());
    case Code::party_spread_too_wide:
      return "the party's ratings span more than the mode's party_max_spread";
    case Code::window_override_not_allowed:
      return "ignore_window needs allow_window_override in the mode's rules";
    case Code::too_many_tickets:
      return "the limit of " + to_string(max_tickets_) + " waiting tickets is reached";
    case Code::too_many_pools:
      return "the limit of " + to_string(max_pools_) + " pools is reached";
    default:
      return "a player of this ticket is already queued";
  }
}

}  // namespace muster::matching
