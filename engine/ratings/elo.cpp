// Elo, and its form for a royale.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ratings/sides.hpp"

namespace muster {

double expected_score(double rating, double opponent) {
  return 1 / (1 + std::pow(10, (opponent - rating) / 400));
}

double elo_after(double rating, double k, std::span<const Encounter> games) {
  double surprise = 0;
  for (const Encounter& game : games)
    surprise += game.score - expected_score(rating, game.opponent);
  return rating + k * surprise;
}

double place_worth(std::size_t place, std::size_t teams) {
  return std::log2(static_cast<double>(teams)) - std::log2(static_cast<double>(place));
}

namespace ratings {
namespace {

// A side's surprise is how far it beat the expectation, from -1 to 1. Weighted by players, those of
// a game add up to 0.

// Every two opposing teams play a game of Elo, for stakes that the smaller of them can bear.
std::vector<double> surprises_by_pairs(std::span<const Side> sides) {
  double most_opponents = 0;
  std::vector<double> surprises;
  for (const Side& side : sides) {
    double& surprise = surprises.emplace_back();
    double opponents = 0;
    for (const Side& other : sides) {
      if (other.faction == side.faction) continue;
      const double stakes = std::min(side.players, other.players) / side.players;
      surprise += stakes * (score_of(side, other) - expected_score(side.strength, other.strength));
      most_opponents = std::max(most_opponents, ++opponents);
    }
  }
  for (double& surprise : surprises) surprise /= most_opponents;
  return surprises;
}

// Elo's odds are those of a race with exponential times, whose rates are 10^(rating / 400). A team
// that finishes at some time is taken to have the mean number of others before it.
std::vector<double> expected_worths(std::span<const Side> sides) {
  constexpr int steps = 96;
  const auto teams = static_cast<double>(sides.size());
  const auto [weakest, strongest] = std::ranges::minmax(sides, {}, &Side::strength);
  const double first = -2.5;
  const double last = (strongest.strength - weakest.strength) / 400 + 1;
  std::vector<double> worths(sides.size());
  std::vector<double> before(sides.size());
  std::vector<double> after(sides.size());
  for (int step = 0; step <= steps; ++step, std::swap(before, after)) {
    const double log_time = first + (last - first) * step / steps;
    std::ranges::transform(sides, after.begin(), [&, best = strongest.strength](const Side& side) {
      return -std::expm1(-std::pow(10, log_time + (side.strength - best) / 400));
    });
    const double finished =
        (std::reduce(before.begin(), before.end()) + std::reduce(after.begin(), after.end())) / 2;
    for (std::size_t at = 0; at < sides.size(); ++at) {
      worths[at] += (after[at] - before[at]) *
                    std::log2(teams / (1 + finished - (before[at] + after[at]) / 2));
    }
  }
  return worths;
}

std::vector<double> surprises_by_place(std::span<const Side> sides) {
  const std::vector<double> expected = expected_worths(sides);
  std::vector<double> surprises;
  double excess = 0;
  double players = 0;
  for (const Side& side : sides) {
    const auto is_ahead = [&](const Side& other) { return other.place < side.place; };
    const auto ahead = static_cast<std::size_t>(std::ranges::count_if(sides, is_ahead));
    const auto tied = static_cast<std::size_t>(std::ranges::count(sides, side.place, &Side::place));
    double worth = 0;
    for (std::size_t place = ahead + 1; place <= ahead + tied; ++place)
      worth += place_worth(place, sides.size()) / static_cast<double>(tied);
    surprises.push_back((worth - expected[surprises.size()]) / place_worth(1, sides.size()));
    excess += surprises.back() * side.players;
    players += side.players;
  }
  for (double& surprise : surprises) surprise -= excess / players;
  return surprises;
}

}  // namespace

std::vector<RatingChange> by_elo(const RatingRules& rules, std::span<const Side> sides) {
  const std::vector<double> surprises =
      rules.method == RatingMethod::royale ? surprises_by_place(sides) : surprises_by_pairs(sides);
  std::vector<RatingChange> changes;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const RatedPlayer& player : sides[side].team->players) {
      const bool is_new = std::cmp_less(player.games, rules.newcomer_games);
      changes.push_back({player.id, (is_new ? rules.newcomer_k : rules.k) * surprises[side]});
    }
  }
  return changes;
}

}  // namespace ratings
}  // namespace muster
