// Weng and Lin, "A Bayesian approximation method for online ranking" (2011), algorithm 4: the
// Plackett-Luce model. A team's skill is here the mean of its players' rather than the sum, and
// each player's form varies by beta, so that one set of defaults suits teams of any size.

#include <algorithm>
#include <cmath>

#include "ratings/sides.hpp"

namespace muster::ratings {
namespace {

/// The paper's κ: one game leaves at least this share of a variance.
constexpr double least_share = 0.0001;

/// The paper's Ω and Δ for a team, each without its factors of σ² and c.
struct TeamEvidence {
  double surprise = 0;
  double information = 0;
};

// For each place, the winner is drawn from all who did no better, with odds of exp(strength / c).
// Its allies are no rivals.
std::vector<TeamEvidence> evidence_from_places(std::span<const Side> sides, double c) {
  std::vector<TeamEvidence> evidence(sides.size());
  std::vector<double> weights(sides.size());
  for (std::size_t drawn = 0; drawn < sides.size(); ++drawn) {
    const std::size_t place = sides[drawn].place;
    const auto is_in_draw = [&](const Side& side) {
      return &side == &sides[drawn] ||
             (side.place >= place && side.faction != sides[drawn].faction);
    };
    double strongest = sides[drawn].strength;
    for (const Side& side : sides)
      strongest = std::max(strongest, is_in_draw(side) ? side.strength : strongest);
    double total = 0;
    for (std::size_t at = 0; const Side& side : sides)
      total += weights[at++] = is_in_draw(side) ? std::exp((side.strength - strongest) / c) : 0;

    const auto tied = static_cast<double>(std::ranges::count(sides, place, &Side::place));
    for (std::size_t at = 0; at < sides.size(); ++at) {
      const double chance = weights[at] / total;
      evidence[at].surprise += ((at == drawn ? 1 : 0) - chance) / tied;
      evidence[at].information += chance * (1 - chance) / tied;
    }
  }
  return evidence;
}

}  // namespace

std::vector<RatingChange> by_openskill(const RatingRules& rules, std::span<const Side> sides) {
  double c_squared = 0;
  for (const Side& side : sides) c_squared += variance_in_play(side, rules);
  const double c = std::sqrt(c_squared);
  const std::vector<TeamEvidence> evidence = evidence_from_places(sides, c);

  std::vector<RatingChange> changes;
  for (std::size_t at = 0; const Side& side : sides) {
    const auto [surprise, information] = evidence[at++];
    const double gamma = std::sqrt(side.variance) / c;
    for (const RatedPlayer& player : side.team->players) {
      const double variance = std::pow(deviation_of(player, rules), 2);
      const double in_team = variance / (side.members * side.members);
      const double share = std::max(1 - gamma * in_team / c_squared * information, least_share);
      const double drift = elo_scale * rules.volatility / side.members;
      changes.push_back({.player = player.id,
                         .change = variance / side.members / c * surprise,
                         .deviation = std::sqrt(share * variance + drift * drift),
                         .volatility = rules.volatility});
    }
  }
  return changes;
}

}  // namespace muster::ratings
