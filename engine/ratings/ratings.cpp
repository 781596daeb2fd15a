#include "muster/ratings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "muster/limits.hpp"
#include "ratings/sides.hpp"

namespace muster {
namespace {

using ratings::Side;

/// Those with somebody to rate.
std::vector<Side> sides_of(const RatingRules& rules, std::span<const RatedTeam> teams,
                           const GameResult& result) {
  const bool is_a_win = result.kind == GameResult::Kind::win;
  const std::size_t winners = is_a_win ? ratings::side_of(rules, teams, result.winner).faction : 0;
  std::vector<Side> sides;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    if (teams[team].players.empty()) continue;
    Side& side = sides.emplace_back(ratings::side_of(rules, teams, team));
    side.place = is_a_win && side.faction != winners ? 2 : 1;
    if (result.kind == GameResult::Kind::placements) side.place = result.places[team];
  }
  return sides;
}

/// The share of its opponents that it beat. Empty if it had none.
std::optional<double> share_beaten(const Side& side, std::span<const Side> sides) {
  double score = 0;
  double opponents = 0;
  for (const Side& other : sides) {
    if (other.faction == side.faction) continue;
    score += score_of(side, other);
    ++opponents;
  }
  return opponents > 0 ? std::optional{score / opponents} : std::nullopt;
}

std::vector<RatingChange> by_method(const RatingRules& rules, std::span<const Side> sides) {
  if (rules.method == RatingMethod::glicko2) return by_glicko2(rules, sides);
  return rules.method == RatingMethod::openskill ? by_openskill(rules, sides)
                                                 : by_elo(rules, sides);
}

/// Each player's weighted figures, less the mean of all.
std::map<PlayerId, double> performances(const RatingRules& rules, std::span<const Side> sides,
                                        const GameResult& result) {
  std::map<PlayerId, double> points;
  for (const Side& side : sides) {
    for (const RatedPlayer& player : side.team->players) points[player.id] = 0;
  }
  double sum = 0;
  for (const Figure& figure : result.figures) {
    const auto weight = rules.performance.find(figure.name);
    if (weight == rules.performance.end() || !points.contains(figure.player)) continue;
    points[figure.player] += weight->second * figure.value;
    sum += weight->second * figure.value;
  }
  for (auto& [player, own] : points) {
    own = std::clamp(own - sum / static_cast<double>(points.size()), -rules.max_performance,
                     rules.max_performance);
  }
  return points;
}

bool has_sound_doubt(const RatedPlayer& player) {
  return player.deviation >= 0 && player.deviation <= limits::rating && player.volatility >= 0 &&
         player.volatility <= limits::volatility;
}

bool is_rating(double value) {
  return std::abs(value) <= limits::rating;
}

}  // namespace

Side ratings::side_of(const RatingRules& rules, std::span<const RatedTeam> teams,
                      std::size_t team) {
  const auto& [players, unrated, faction] = teams[team];
  // A team without a faction gets a number that no other has.
  Side side{.team = &teams[team],
            .faction = faction.value_or(~team),
            .players = static_cast<double>(players.size()),
            .members = static_cast<double>(players.size() + unrated.size())};
  double sum = std::accumulate(unrated.begin(), unrated.end(), 0.0);
  for (const RatedPlayer& player : players) {
    sum += player.rating;
    if (rules.has_deviations())
      side.variance += std::pow(deviation_of(player, rules) / side.members, 2);
  }
  side.strength =
      sum / std::max(side.members, 1.0) + advantage_of(side.members, rules.size_advantage);
  return side;
}

Verdict check(const GameResult& result, std::size_t teams) {
  const auto invalid = [](std::string_view message) {
    return Refusal{Code::invalid_result, message};
  };
  using enum GameResult::Kind;
  if (result.kind > placements) return invalid("there is no such kind of result");
  if (result.kind == win && result.winner >= teams)
    return invalid("the winner is no team of the game");
  if (result.kind == placements && result.places.size() != teams)
    return invalid("placements need a place for each team");
  if (result.figures.size() > limits::seats * limits::figures)
    return invalid("a result can have at most 16384 figures");
  const auto is_sound = [](const Figure& figure) {
    return std::abs(figure.value) <= 1e15 && figure.name.size() <= limits::name_bytes;
  };
  if (!std::ranges::all_of(result.figures, is_sound))
    return invalid("a figure needs a name of up to 64 bytes, and a number within 1e15 of 0");
  return std::nullopt;
}

Result<std::vector<RatingChange>> rate(const RatingRules& rules, std::span<const RatedTeam> teams,
                                       const GameResult& result) {
  if (const Verdict refusal = check(result, teams.size())) return *refusal;
  for (const RatedTeam& team : teams) {
    if (!std::ranges::all_of(team.players, has_sound_doubt))
      return Refusal{Code::invalid_rating,
                     "a deviation must be from 0 to 1000000, and a volatility from 0 to 1"};
    if (std::ranges::all_of(team.players, is_rating, &RatedPlayer::rating) &&
        std::ranges::all_of(team.unrated, is_rating))
      continue;
    return Refusal{Code::invalid_rating, "a rating must be a number from -1000000 to 1000000"};
  }
  const std::vector<Side> sides = sides_of(rules, teams, result);
  if (result.kind == GameResult::Kind::none || sides.empty() || !share_beaten(sides.front(), sides))
    return std::vector<RatingChange>{};

  std::vector<RatingChange> changes = by_method(rules, sides);
  const std::map<PlayerId, double> adjustments = performances(rules, sides, result);
  for (auto next = changes.begin(); const Side& side : sides) {
    const double score = share_beaten(side, sides).value();
    for (const RatedPlayer& player : side.team->players) {
      RatingChange& change = *next++;
      if (std::cmp_less(player.games, rules.newcomer_games)) change.change += rules.newcomer_bonus;
      change.change += adjustments.at(player.id);
      if (player.has_left) change.change = std::min(change.change, 0.0);
      change.score = score;
      change.deviation = std::min(change.deviation, rules.deviation);
    }
  }
  return changes;
}

}  // namespace muster
