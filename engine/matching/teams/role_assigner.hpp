#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/rules/roles.hpp"

namespace muster::matching {

/// Gives the players of one team their roles: as many first choices as can be had, then the best of
/// the others. Where that leaves a choice, whoever was added first has their wish.
///
/// It is a minimum-cost assignment. Each new player takes the cheapest path to a free seat, on
/// which others may move from one role to the next.
class RoleAssigner {
 public:
  void start(const Roles& roles);
  /// The team must be able to seat this player too.
  void add(std::span<const RoleId> listed);
  [[nodiscard]] RoleId role_of(std::size_t player) const {
    return roles_->id(players_[player].role);
  }

 private:
  using Costs = std::array<int, limits::roles>;

  struct Player {
    std::span<const RoleId> listed;
    std::size_t role = 0;
    Costs costs{};
  };

  [[nodiscard]] Costs costs_of(std::span<const RoleId> listed) const;
  [[nodiscard]] std::size_t make_room(const Costs& costs);

  const Roles* roles_ = nullptr;
  std::array<std::size_t, limits::roles> free_seats_{};
  std::vector<Player> players_;
  std::size_t costed_ = 0;  // Most teams never need their costs.
};

}  // namespace muster::matching
