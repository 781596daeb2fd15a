#include "matching/answers/shortage.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "matching/search/supply.hpp"

namespace muster::matching {
namespace {

using Need = Explanation::Need;

// By Hall's theorem, each set of roles, or of factions, needs as many players as it has seats. What
// a smaller set needs counts towards every set that holds it. The set of all needs no name.
template <class Named, class Lacking>
std::vector<Need> needs_by_set(std::span<const Named> names, std::size_t missing,
                               const Lacking& lacking_in) {
  std::vector<unsigned> sets((std::size_t{1} << names.size()) - 1);
  std::iota(sets.begin(), sets.end(), 0U);
  std::ranges::stable_sort(sets, {}, [](unsigned set) { return std::popcount(set); });

  std::vector<Need> needs;
  std::vector<unsigned> needed_sets;
  for (const unsigned set : sets) {
    std::size_t players = lacking_in(static_cast<std::uint8_t>(set));
    for (std::size_t at = 0; at < needs.size(); ++at)
      players -= (needed_sets[at] & ~set) == 0 ? std::min(players, needs[at].players) : 0;
    players = std::min(players, missing);
    if (players == 0) continue;
    missing -= players;
    needed_sets.push_back(set);
    Need& need = needs.emplace_back(Need{players});
    for (std::size_t at = 0; at < names.size(); ++at) {
      if ((set >> at & 1U) != 0) need.any_of.push_back(names[at].name);
    }
  }
  if (missing > 0) needs.push_back({missing});
  return needs;
}

}  // namespace

std::vector<Need> needs_of(const Mode& mode, std::span<const Seat> seats) {
  const auto less_by = [&](std::size_t needed, const auto& seats_of) {
    for (const Seat& seat : seats) needed -= std::min<std::size_t>(needed, seats_of(*seat.ticket));
    return needed;
  };
  const std::size_t missing =
      less_by(mode.seats(), [](const TicketTerms& ticket) { return ticket.kind.seats; });
  if (const Roles& roles = mode.roles(); !roles.empty()) {
    return needs_by_set(std::span{mode.rules().roles}, missing, [&](RoleSet set) {
      return less_by(roles.seats(set) * mode.team_count(),
                     [&](const TicketTerms& ticket) { return roles.able(ticket, set); });
    });
  }
  return needs_by_set(std::span{mode.rules().factions}, missing, [&](FactionSet set) {
    return less_by(mode.layout().seats(set), [set](const TicketTerms& ticket) {
      return (ticket.kind.factions & set) != 0 ? ticket.kind.seats : 0U;
    });
  });
}

bool fail_by_their_sizes(const Mode& mode, Group group) {
  Supply supply;
  supply.start(mode);
  for (const TicketTerms* ticket : group) supply.add(ticket->kind, 1);
  Packer packer;
  return supply.may_fill(mode.formations().open()) &&
         !supply.may_pack(mode.formations().open(), packer);
}

}  // namespace muster::matching
