#pragma once

#include <vector>

#include "muster/profiles.hpp"
#include "traffic/games_file.hpp"

namespace muster::cli {

/// How one method fared on past games, each of which it predicted before it learnt from it. A
/// game's score is the mean over its pairs of teams that have one size and did not tie.
struct Replay {
  std::size_t scored_games = 0;  ///< Those with such a pair.
  // Means over those.
  double log_loss = 0;
  double accuracy = 0;
  /// By player, as of the last game.
  std::vector<Standing> standings{};
};

[[nodiscard]] Replay replay(const PastGames& past, const RatingRules& rules);

}  // namespace muster::cli
