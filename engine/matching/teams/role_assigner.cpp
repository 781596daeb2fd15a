#include "matching/teams/role_assigner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace muster::matching {
namespace {

/// More than all the later choices of a team together.
constexpr int second_choice = 1'000;
constexpr int refused = 100'000'000;

}  // namespace

void RoleAssigner::start(const Roles& roles) {
  roles_ = &roles;
  players_.clear();
  costed_ = 0;
  for (std::size_t role = 0; role < roles.size(); ++role) {
    free_seats_[role] = roles.seats(static_cast<RoleSet>(1U << role));
  }
}

void RoleAssigner::add(std::span<const RoleId> listed) {
  const RoleSet wishes = listed.empty() ? roles_->any() : roles_->first_choice(listed);
  for (unsigned left = wishes; left != 0; left &= left - 1) {
    const auto role = static_cast<std::size_t>(std::countr_zero(left));
    if (free_seats_[role] == 0) continue;
    --free_seats_[role];
    return players_.push_back({listed, role});
  }
  for (; costed_ < players_.size(); ++costed_)
    players_[costed_].costs = costs_of(players_[costed_].listed);
  const std::size_t role = make_room(costs_of(listed));
  players_.push_back({listed, role});
}

RoleAssigner::Costs RoleAssigner::costs_of(std::span<const RoleId> listed) const {
  Costs costs{};
  if (listed.empty()) return costs;
  costs.fill(refused);
  for (int cost = 0; const RoleId& id : listed) {
    const RoleSet role = roles_->first_choice({&id, 1});
    if (role == 0) continue;
    int& known = costs[static_cast<std::size_t>(std::countr_zero(role))];
    known = std::min(known, cost);
    cost = std::max(cost + 1, second_choice);
  }
  return costs;
}

// Bellman-Ford over the roles. Returns the one in which the newcomer now has a seat.
std::size_t RoleAssigner::make_room(const Costs& costs) {
  Costs distances = costs;
  std::array<Player*, limits::roles> movers{};  // By role: who moves into it on the cheapest path.
  for (bool is_shorter = true; std::exchange(is_shorter, false);) {
    for (std::size_t later = players_.size(); later-- > 0;) {
      Player* const player = &players_[later];
      for (std::size_t role = 0; role < roles_->size(); ++role) {
        if (distances[player->role] == refused || player->costs[role] == refused) continue;
        const int distance =
            distances[player->role] - player->costs[player->role] + player->costs[role];
        if (distance >= distances[role]) continue;
        distances[role] = distance;
        movers[role] = player;
        is_shorter = true;
      }
    }
  }

  const auto cost_of = [&](std::size_t role) {
    return std::pair{free_seats_[role] == 0 ? refused : distances[role], movers[role] != nullptr};
  };
  std::size_t role = 0;
  for (std::size_t other = 1; other < roles_->size(); ++other) {
    if (cost_of(other) < cost_of(role)) role = other;
  }
  --free_seats_[role];
  while (movers[role] != nullptr) role = std::exchange(movers[role]->role, role);
  return role;
}

}  // namespace muster::matching
