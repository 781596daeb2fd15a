#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/rules/catalog.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// A bit for each role of a mode, in the order of its rules.
using RoleSet = std::uint8_t;

/// The roles of a mode's teams. A mode without any has one that everybody plays.
///
/// By Hall's theorem, players can be seated exactly if every set of roles has as many seats as
/// there are players who accept nothing outside it. A team's `Room` has a byte for each set, with
/// its seats left over a guard bit, so a player is tested against eight sets at a step.
class Roles {
 public:
  using Room = std::span<std::uint64_t>;
  static constexpr std::size_t most_team_size = 127;
  static constexpr std::size_t most_room_words = (std::size_t{1} << limits::roles) / 8;

  Roles(std::span<const Role> roles, const NameTable& names);

  [[nodiscard]] bool empty() const { return ids_.empty(); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] RoleId id(std::size_t role) const { return ids_[role]; }
  [[nodiscard]] RoleSet any() const { return any_; }
  [[nodiscard]] std::size_t seats(RoleSet roles) const { return seats_[roles]; }

  /// Empty only if the player lists roles, and the mode has others.
  [[nodiscard]] RoleSet accepted(std::span<const RoleId> listed) const {
    if (listed.empty() || empty()) return any_;
    RoleSet roles = 0;
    for (const RoleId id : listed) roles |= by_id_[static_cast<std::size_t>(id)];
    return roles;
  }
  /// Empty if the player has none.
  [[nodiscard]] RoleSet first_choice(std::span<const RoleId> listed) const {
    for (const RoleId id : listed) {
      if (const RoleSet role = by_id_[static_cast<std::size_t>(id)]) return role;
    }
    return 0;
  }

  [[nodiscard]] std::span<const std::uint64_t> empty_room() const { return empty_room_; }
  /// Seats all of `players`, or else changes nothing.
  [[nodiscard]] bool take(Room room, std::span<const RoleSet> players) const {
    for (std::size_t seated = 0; seated < players.size() && !room.empty();) {
      std::uint64_t guards = all_guards;
      const std::uint64_t* demand = &demands_[players[seated++] * room.size()];
      for (std::uint64_t& word : room) guards &= word -= *demand++;
      if (guards == all_guards) continue;
      give_back(room, players.first(seated));
      return false;
    }
    return true;
  }
  void give_back(Room room, std::span<const RoleSet> players) const {
    for (const RoleSet player : players) {
      const std::uint64_t* demand = demands_.data() + player * room.size();
      for (std::uint64_t& word : room) word += *demand++;
    }
  }

  // With up to three roles, a room is one word. Then demands can be added up, and tested at once.
  [[nodiscard]] std::uint64_t first_word_of_demand(RoleSet player) const {
    return demands_[player];
  }
  [[nodiscard]] bool meets_first_word(std::uint64_t demand) const {
    return ((empty_room_.front() - demand) & all_guards) == all_guards;
  }

 private:
  static constexpr std::uint64_t all_guards = 0x8080'8080'8080'8080;

  std::vector<RoleId> ids_;
  std::array<RoleSet, 256> by_id_{};
  RoleSet any_ = 1;
  std::vector<std::size_t> seats_;  // By set.
  std::vector<std::uint64_t> empty_room_;
  std::vector<std::uint64_t> demands_;  // A room's worth for each set that a player may accept.
};

}  // namespace muster::matching
