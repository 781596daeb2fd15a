#include "matching/admission.hpp"

#include <algorithm>
#include <array>

#include "matching/draft/card.hpp"

namespace muster::matching {
namespace {

bool has_seats_for_roles(const Roles& roles, const TicketRecord& ticket) {
  if (roles.empty()) return true;
  if (ticket.party_size == 1) return roles.accepted(ticket.roles_of(0)) != 0;
  std::array<std::uint64_t, Roles::most_room_words> words;
  const Roles::Room room{words.begin(), std::ranges::copy(roles.empty_room(), words.begin()).out};
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    if (!roles.take(room, std::array{roles.accepted(ticket.roles_of(player))})) return false;
  }
  return true;
}

bool has_team_for(const Mode& mode, const TicketRecord& ticket) {
  if (mode.rules().shapes.empty() && !mode.layout().has_named_factions()) return true;
  const Kind kind = mode.kind_of(ticket);
  const std::span<const Layout::Team> teams = mode.layout().teams();
  return std::ranges::any_of(mode.formations(), [&](const Formation& formation) {
    for (std::size_t team = 0; team < teams.size(); ++team) {
      if ((kind.factions & teams[team].bit) == 0 || kind.seats > teams[team].size) continue;
      if (formation.is_open() || formation.quotas[team][kind.seats] > 0) return true;
    }
    return false;
  });
}

}  // namespace

const DimensionRule* lacking_number(const Mode& mode, const TicketRecord& ticket) {
  for (const DimensionRule& rule : mode.rules().dimensions) {
    if (rule.kind == DimensionRule::Kind::distance && !mean_of(ticket, rule.attribute))
      return &rule;
  }
  return nullptr;
}

std::optional<Code> Admission::objection_to_draft(const Mode& mode,
                                                  const TicketRecord& ticket) const {
  if (ticket.no_fill && !mode.rules().allow_no_fill) return Code::no_fill_not_allowed;
  if (!has_seats_for_roles(mode.roles(), ticket)) return Code::invalid_roles;
  if (!has_team_for(mode, ticket)) return Code::party_does_not_fit;
  if (lacking_number(mode, ticket) != nullptr) return Code::invalid_attribute;
  if (room_.gates().strands(mode, ticket)) return Code::datacenter_closed;
  return std::nullopt;
}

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
    case Code::mode_closed:
      return "the mode is closed";
    case Code::datacenter_closed:
      return "every data centre that the ticket could play in is closed";
    case Code::no_fill_not_allowed:
      return "no_fill needs allow_no_fill in the mode's rules";
    case Code::invalid_roles:
      return "a team has no seats for the roles that the ticket's players accept";
    case Code::party_does_not_fit:
      return "no shape, in a faction that the ticket accepts, takes a party of " +
             to_string(ticket.party_size);
    case Code::invalid_attribute:
      return "every player needs a number in " +
             lacking_number(room_.mode_of(ticket), ticket)->attribute;
    case Code::too_many_tickets:
      return "the limit of " + to_string(max_tickets_) + " waiting tickets is reached";
    case Code::too_many_pools:
      return "the limit of " + to_string(max_pools_) + " pools is reached";
    default:
      return "a player of this ticket is already queued";
  }
}

}  // namespace muster::matching
