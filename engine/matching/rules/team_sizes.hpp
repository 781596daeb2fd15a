#pragma once

#include <vector>

#include "matching/rules/layout.hpp"

namespace muster::matching {

/// What the teams of a match that is not full must keep to. A party with `no_fill` counts as a
/// whole team.
struct TeamSizes {
  static constexpr std::size_t any_difference = SIZE_MAX;

  std::vector<std::size_t> least{};  ///< By team. Empty if any size will do.
  std::size_t most_difference = any_difference;
  std::size_t multiple = 1;  ///< Of the players of the match.
  bool is_packed = false;    ///< Teams are filled one by one, and an empty one does not count.

  [[nodiscard]] static std::string_view name() { return "team_sizes"; }

  [[nodiscard]] std::size_t least_in(std::size_t team) const {
    return least.empty() ? 0 : least[team];
  }
  [[nodiscard]] bool binds() const {
    return !least.empty() || most_difference != any_difference || multiple > 1;
  }
  /// `free_in(team)` is the number of its seats that are not taken.
  template <class Free>
  [[nodiscard]] bool allow(const Layout& layout, const Free& free_in) const {
    if (!binds()) return true;
    std::size_t smallest = SIZE_MAX;
    std::size_t largest = 0;
    std::size_t players = 0;
    for (std::size_t team = 0; team < layout.teams().size(); ++team) {
      const std::size_t size = layout.teams()[team].size - free_in(team);
      if (size == 0 && is_packed) continue;
      if (size < least_in(team)) return false;
      smallest = std::min(smallest, size);
      largest = std::max(largest, size);
      players += size;
    }
    return players == layout.seats() ||
           (largest - smallest <= most_difference && players % multiple == 0);
  }

  bool operator==(const TeamSizes&) const = default;
};

/// The limits on a short-handed match from some wait on.
struct SizeStage {
  Duration from{};
  std::size_t least_players = 0;
  TeamSizes sizes{};
};

/// Sizes are whole numbers, so even limits that relax steadily do so in stages.
struct SizeStages {
  SizeStages(const ModeRules& rules, const Layout& layout);

  /// For backfill, which may not leave a match less even than these limits, or than it is.
  [[nodiscard]] TeamSizes for_backfill(const Layout& layout, Duration wait,
                                       std::span<const std::size_t> open_seats) const;

  std::vector<SizeStage> all;  ///< In the order of time, and at least one.
  bool is_by_longest_wait = true;
  bool allows_short_handed = false;
};

}  // namespace muster::matching
