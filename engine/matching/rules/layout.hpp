#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "matching/rules/rule.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// The teams of a mode's matches, and their factions.
class Layout {
 public:
  struct Team {
    std::size_t size = 0;
    std::size_t faction = 0;
    FactionSet bit = 1;
  };

  explicit Layout(const ModeRules& rules);

  [[nodiscard]] std::span<const Team> teams() const { return teams_; }
  [[nodiscard]] std::size_t seats() const { return seats_.back(); }
  [[nodiscard]] std::size_t seats(FactionSet factions) const { return seats_[factions]; }
  [[nodiscard]] std::size_t largest_team() const { return largest_team_; }
  [[nodiscard]] bool has_equal_teams() const { return largest_team_ * teams_.size() == seats(); }

  [[nodiscard]] std::size_t factions() const { return teams_.back().faction + 1; }
  [[nodiscard]] bool has_named_factions() const { return !names_.empty(); }
  [[nodiscard]] FactionSet any() const { return static_cast<FactionSet>(seats_.size() - 1); }
  /// The factions that every player of the ticket accepts.
  [[nodiscard]] FactionSet accepted_by_all(const TicketRecord& ticket) const;

  /// Each name must be that of a faction. With none, it is all of them.
  [[nodiscard]] FactionSet set_of(std::span<const std::string> names) const;
  [[nodiscard]] std::string_view name_of(const Team& team) const {
    return has_named_factions() ? names_[team.faction] : std::string_view{};
  }
  /// Lets every ticket play for any faction.
  void waive_choices() { heeds_choices_ = false; }
  [[nodiscard]] bool heeds_choices() const { return heeds_choices_; }

 private:
  /// The factions in a list such as "red|blue", or all if it is empty.
  [[nodiscard]] FactionSet accepted(std::string_view listed) const;

  std::vector<Team> teams_;
  std::vector<std::string> names_;
  std::vector<std::size_t> seats_;  // By set.
  std::size_t largest_team_ = 0;
  bool heeds_choices_ = true;
};

}  // namespace muster::matching
