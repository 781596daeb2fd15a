#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "muster/ratings.hpp"

// What the rating methods share. Each has a file, with its function from the end of this one.
namespace muster::ratings {

/// A lead of so many points multiplies Elo's odds by e.
inline constexpr double elo_scale = 400 / std::numbers::ln10;

/// A team as the methods see it.
struct Side {
  const RatedTeam* team = nullptr;
  std::size_t faction = 0;
  std::size_t place = 0;
  double players = 0;
  double members = 0;  ///< With those who are not rated.
  /// The mean rating of its members, and what their number is worth.
  double strength = 0;
  double variance = 0;  ///< Of that. It is 0 unless the method has deviations.
};

[[nodiscard]] Side side_of(const RatingRules& rules, std::span<const RatedTeam> teams,
                           std::size_t team);

[[nodiscard]] inline double advantage_of(double members, double size_advantage) {
  return members > 1 ? size_advantage * std::log2(members) : 0;
}

[[nodiscard]] inline double score_of(const Side& side, const Side& opponent) {
  if (side.place == opponent.place) return 0.5;
  return side.place < opponent.place ? 1 : 0;
}

[[nodiscard]] inline double deviation_of(const RatedPlayer& player, const RatingRules& rules) {
  return player.deviation > 0 ? player.deviation : rules.deviation;
}

/// By how much the doubt about a lead flattens the odds, for Glicko-2: Glickman's 1 / g.
[[nodiscard]] inline double flattening_by(double variance) {
  return std::sqrt(1 + 3 * variance / std::pow(std::numbers::pi * elo_scale, 2));
}

/// For OpenSkill: of how well it plays in one game.
[[nodiscard]] inline double variance_in_play(const Side& side, const RatingRules& rules) {
  return side.variance + rules.beta * rules.beta / std::max(side.members, 1.0);
}

// Each takes sides with a player and an opponent. It returns a change for each player, side by
// side, without its score.
[[nodiscard]] std::vector<RatingChange> by_elo(const RatingRules& rules,
                                               std::span<const Side> sides);
[[nodiscard]] std::vector<RatingChange> by_glicko2(const RatingRules& rules,
                                                   std::span<const Side> sides);
[[nodiscard]] std::vector<RatingChange> by_openskill(const RatingRules& rules,
                                                     std::span<const Side> sides);

}  // namespace muster::ratings
