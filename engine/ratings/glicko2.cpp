// Glickman, "Example of the Glicko-2 system". Each game is a rating period, with an encounter for
// each opposing team. A player in a team of n moves its strength by 1 / n, and the doubt about
// their team-mates counts as doubt about the opponent. With n = 1 and few teams, that is the paper.

#include <algorithm>
#include <cmath>

#include "muster/limits.hpp"
#include "ratings/sides.hpp"

namespace muster::ratings {
namespace {

/// How fast a volatility may change.
constexpr double tau = 0.5;
constexpr int halvings = 32;
/// The results against many teams all follow from one place, so they say no more than about so many
/// games would. Counted in full, they drive volatilities and ratings out of all bounds.
constexpr double most_independent_results = 6;

/// What a game says of one player, on the paper's scale.
struct Evidence {
  double precision = 0;  ///< 1 / v
  double surprise = 0;   ///< Δ / v
};

Evidence evidence_for(const Side& side, double own_variance, std::span<const Side> sides) {
  const double of_team_mates =
      std::max(side.variance - own_variance / (side.members * side.members), 0.0);
  Evidence evidence;
  double results = 0;
  for (const Side& other : sides) {
    if (other.faction == side.faction) continue;
    const double g = 1 / flattening_by(other.variance + of_team_mates);
    const double expected = expected_score(g * side.strength, g * other.strength);
    evidence.precision += std::pow(g / side.members, 2) * expected * (1 - expected);
    evidence.surprise += g / side.members * (score_of(side, other) - expected);
    ++results;
  }
  const double weight = std::min(most_independent_results / results, 1.0);
  return {weight * evidence.precision, weight * evidence.surprise};
}

// The paper's step 5, by bisection. Its f is multiplied out by 1 / v, which can be 0 in a hopeless
// game. One game changes the logarithm by far less than the bracket.
double next_volatility(double volatility, double variance, Evidence evidence) {
  if (volatility == 0) return 0;
  const double before = 2 * std::log(volatility);
  double low = before - 1;
  double high = before + 1;
  for (int halving = 0; halving < halvings; ++halving) {
    const double x = (low + high) / 2;
    const double total = evidence.precision * (variance + std::exp(x)) + 1;
    const double f =
        std::exp(x) * (std::pow(evidence.surprise / total, 2) - evidence.precision / total) / 2 -
        (x - before) / (tau * tau);
    (f > 0 ? low : high) = x;
  }
  return std::min(std::exp(low / 2), limits::volatility);
}

}  // namespace

std::vector<RatingChange> by_glicko2(const RatingRules& rules, std::span<const Side> sides) {
  std::vector<RatingChange> changes;
  for (const Side& side : sides) {
    for (const RatedPlayer& player : side.team->players) {
      const double deviation = deviation_of(player, rules);
      const Evidence evidence = evidence_for(side, deviation * deviation, sides);
      const double before = std::pow(deviation / elo_scale, 2);
      const double volatility = next_volatility(
          player.volatility > 0 ? player.volatility : rules.volatility, before, evidence);
      const double drifted = before + std::pow(volatility / side.members, 2);
      const double after = 1 / (1 / drifted + evidence.precision);
      changes.push_back({.player = player.id,
                         .change = elo_scale * after * evidence.surprise,
                         .deviation = elo_scale * std::sqrt(after),
                         .volatility = volatility});
    }
  }
  return changes;
}

}  // namespace muster::ratings
