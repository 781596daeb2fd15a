#include "matching/search/match_check.hpp"

#include <algorithm>

namespace muster::matching {

std::optional<std::pair<std::size_t, std::size_t>> MatchCheck::find_conflict(
    const Mode& mode, std::span<const Seat> seats, const Requirement& scarce) {
  const auto has_list = [](const Seat& seat) { return AvoidIndex::matters_to(*seat.ticket); };
  if (std::ranges::none_of(seats, has_list)) return std::nullopt;
  avoid_index_.clear(seats.size());
  for (const Seat& seat : seats) avoid_index_.push_players(*seat.ticket);

  const auto faction_of = [&](std::size_t seat) {
    return mode.layout().teams()[seats[seat].team].faction;
  };
  std::optional<std::pair<std::size_t, std::size_t>> conflict;
  int most_scarce = -1;
  const int enough = scarce.amount == 0 ? 0 : 2;
  for (std::size_t ours = 0; ours < seats.size() && most_scarce < enough; ++ours) {
    avoid_index_.for_each_named(
        *seats[ours].ticket, [&](std::size_t theirs, AvoidLists::List list) {
          const TicketTerms& one = *seats[ours].ticket;
          const TicketTerms& other = *seats[theirs].ticket;
          const bool is_allowed =
              ours == theirs || (one.is_playing && other.is_playing) ||
              (list == AvoidLists::List::recent && faction_of(ours) == faction_of(theirs));
          const int are_scarce =
              (scarce.is_served_by(one.kind) ? 1 : 0) + (scarce.is_served_by(other.kind) ? 1 : 0);
          if (!is_allowed && are_scarce > most_scarce) {
            most_scarce = are_scarce;
            conflict = std::minmax(ours, theirs);
          }
          return most_scarce < enough;
        });
  }
  return conflict;
}

bool MatchCheck::may_meet(const Mode& mode, const Formation& formation, Group group,
                          DatacenterSet datacenters, Constraints& constraints, double max_spread) {
  const Duration longest_wait = std::ranges::max(group, {}, &TicketTerms::wait)->wait;
  if (longest_wait < formation.after) return false;
  constraints.reset(mode.group_rules(), datacenters,
                    std::min(max_spread, mode.window().max_spread(longest_wait)));
  for (const TicketTerms* ticket : group) {
    if (ticket->is_placeholder()) continue;
    if (!ticket->is_playing && !constraints.admits(*ticket)) return false;
    constraints.add(*ticket);
  }
  return true;
}

bool MatchCheck::is_valid(const Mode& mode, const Proposal& proposal, DatacenterSet datacenters) {
  const Formation& formation = *proposal.formation;
  group_.clear();
  sheet_.start(mode, formation.lineup);
  for (const auto [ticket, team] : proposal.seats) {
    if (!sheet_.put(*ticket, team)) return false;
    group_.push_back(ticket);
  }
  return sheet_.seated() >= formation.least_seats && sheet_.seated() <= formation.most_seats &&
         sheet_.manned_factions() >= formation.least_factions &&
         may_meet(mode, formation, group_, datacenters, constraints_) &&
         !find_conflict(mode, proposal.seats);
}

}  // namespace muster::matching
