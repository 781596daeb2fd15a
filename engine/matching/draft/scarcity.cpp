#include "matching/draft/scarcity.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "matching/draft/criteria.hpp"
#include "matching/draft/table.hpp"

namespace muster::matching {

void Scarcity::load(Table& table) {
  const Roles& roles = table.mode().roles();
  by_role_.resize(roles.size());
  for (std::size_t number = 0; Role & role : by_role_) {
    role.bit = static_cast<RoleSet>(1U << number++);
    role.seats = roles.seats(role.bit) * table.mode().team_count();
    role.tickets = 0;
    role.sources.clear();
    for (Lane& lane : table.lanes()) {
      if ((lane.kind.roles & role.bit) == 0) continue;
      role.tickets += lane.leads_queue ? lane.queue->size() : 0;
      role.sources.push_back({lane.queue->lowest_rating() - lane.reach,
                              lane.queue->highest_rating() + lane.reach, &lane});
    }
  }
  std::ranges::sort(by_role_, {}, [](const Role& role) {
    return std::pair{role.tickets / role.seats, role.bit};
  });
}

DatacenterSet Scarcity::staffed(Table& table, const Card& anchor, DatacenterSet datacenters) const {
  // Without ping, one data centre stands for all.
  DatacenterSet left = table.mode().uses_ping() ? datacenters : 1;
  for (const Role& role : by_role_) left = left == 0 ? 0 : staffed(table, anchor, left, role);
  return left == 0 || table.mode().uses_ping() ? left : datacenters;
}

DatacenterSet Scarcity::staffed(Table& table, const Card& anchor, DatacenterSet datacenters,
                                const Role& role) {
  std::array<std::uint16_t, limits::datacenters> players{};
  DatacenterSet short_of_players = datacenters;
  const auto count = [&](const Card& card) {
    std::size_t able = card.kind.seats - card.roles.size();
    for (const RoleSet roles : card.roles) able += (roles & role.bit) != 0 ? 1 : 0;
    for (DatacenterSet left = card.datacenters & short_of_players; left != 0; left &= left - 1) {
      std::uint16_t& counted = players[static_cast<std::size_t>(std::countr_zero(left))];
      counted = static_cast<std::uint16_t>(counted + able);
      if (counted >= role.seats) short_of_players &= ~(left & -left);
    }
  };

  int cards_left_to_read = 256;
  for (const auto [floor, ceiling, lane] : role.sources) {
    if (anchor.rating < floor || anchor.rating > ceiling || lane->queue->empty()) continue;
    for (const Card* card = table.first(*lane); card != nullptr; card = table.after(*card)) {
      if (windows_allow(anchor, *card)) count(*card);
      if (short_of_players == 0 || --cards_left_to_read == 0) return datacenters;
    }
  }
  return datacenters & ~short_of_players;
}

}  // namespace muster::matching
