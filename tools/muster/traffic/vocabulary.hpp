#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "muster/rules.hpp"

namespace muster::cli {

/// What the rules of a simulation can read of a ticket: all of them, if they are replaced on the
/// way. Names stand in the order in which the matchmaker numbers them.
struct Vocabulary {
  struct Mode {
    std::string name;
    std::size_t largest_team = 1;
    std::vector<std::string> ticket_attributes{};  ///< A party must agree on these.
    std::vector<std::string> player_attributes{};
    /// More of the player's, which few tickets have: demands, and ratings for a role or the mode.
    std::vector<std::string> rare_attributes{};
    // Among those of the player.
    std::vector<std::string> numeric_attributes{};
    std::vector<std::string> lists_of_players{};
    std::vector<Role> roles{};
    bool uses_ping = false;
    bool uses_streaks = false;
    bool has_plugins = false;  ///< They may read any attribute.
  };

  /// In the order in which they come into force.
  explicit Vocabulary(std::span<const Rules> all_rules);

  /// Those of all modes, each once.
  [[nodiscard]] std::vector<std::string> attributes() const;
  [[nodiscard]] std::vector<std::string> rare_attributes() const;
  /// With only one mode, the column `mode` is free for an attribute of that name.
  [[nodiscard]] bool has_mode_as_attribute() const;
  /// For rules that leave them to the tickets.
  void name_datacenters_in(Rules& rules) const {
    if (rules.datacenters.empty()) rules.datacenters = datacenters;
  }

  std::vector<Mode> modes;
  std::vector<std::string> roles;
  /// Empty if the rules leave them to the tickets.
  std::vector<std::string> datacenters;
};

}  // namespace muster::cli
