#include "muster/ratings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "muster/limits.hpp"

namespace muster {
namespace {

/// A team with somebody to rate.
struct Side {
  const RatedTeam* team = nullptr;
  std::size_t faction = 0;
  std::size_t place = 0;
  double strength = 0;
  double players = 0;

  double score = 0;
  double opponents = 0;
  /// How far it beat the expectation, from -1 to 1. Weighted by players, these add up to 0.
  double surprise = 0;
};

std::vector<Side> sides_of(std::span<const RatedTeam> teams, const GameResult& result) {
  // A team without a faction gets a number that no other has.
  const auto faction_of = [&](std::size_t team) { return teams[team].faction.value_or(~team); };
  std::vector<Side> sides;
  for (std::size_t at = 0; at < teams.size(); ++at) {
    const RatedTeam& team = teams[at];
    if (team.players.empty()) continue;
    double sum = std::accumulate(team.unrated.begin(), team.unrated.end(), 0.0);
    for (const RatedPlayer& player : team.players) sum += player.rating;
    const bool has_lost =
        result.kind == GameResult::Kind::win && faction_of(at) != faction_of(result.winner);
    const std::size_t place_by_win = has_lost ? 2 : 1;
    sides.push_back(
        {.team = &team,
         .faction = faction_of(at),
         .place = result.kind == GameResult::Kind::placements ? result.places[at] : place_by_win,
         .strength = sum / static_cast<double>(team.players.size() + team.unrated.size()),
         .players = static_cast<double>(team.players.size())});
  }
  return sides;
}

double score_of(const Side& side, const Side& opponent) {
  if (side.place == opponent.place) return 0.5;
  return side.place < opponent.place ? 1 : 0;
}

void count_scores(std::span<Side> sides) {
  for (Side& side : sides) {
    for (const Side& other : sides) {
      if (other.faction == side.faction) continue;
      side.score += score_of(side, other);
      ++side.opponents;
    }
  }
}

// Every two opposing teams play a game of Elo, for stakes that the smaller of them can bear.
void weigh_by_elo(std::span<Side> sides) {
  const double most_opponents = std::ranges::max(sides, {}, &Side::opponents).opponents;
  for (Side& side : sides) {
    for (const Side& other : sides) {
      if (other.faction == side.faction) continue;
      const double stakes = std::min(side.players, other.players) / side.players / most_opponents;
      side.surprise +=
          stakes * (score_of(side, other) - expected_score(side.strength, other.strength));
    }
  }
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

void weigh_by_place(std::span<Side> sides) {
  const std::vector<double> expected = expected_worths(sides);
  double excess = 0;
  double players = 0;
  for (std::size_t at = 0; Side & side : sides) {
    const auto is_ahead = [&](const Side& other) { return other.place < side.place; };
    const auto ahead = static_cast<std::size_t>(std::ranges::count_if(sides, is_ahead));
    const auto tied = static_cast<std::size_t>(std::ranges::count(sides, side.place, &Side::place));
    double worth = 0;
    for (std::size_t place = ahead + 1; place <= ahead + tied; ++place)
      worth += place_worth(place, sides.size());
    side.surprise =
        (worth / static_cast<double>(tied) - expected[at++]) / place_worth(1, sides.size());
    excess += side.surprise * side.players;
    players += side.players;
  }
  for (Side& side : sides) side.surprise -= excess / players;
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

bool is_rating(double value) {
  return std::abs(value) <= limits::rating;
}

}  // namespace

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
    if (std::ranges::all_of(team.players, is_rating, &RatedPlayer::rating) &&
        std::ranges::all_of(team.unrated, is_rating))
      continue;
    return Refusal{Code::invalid_rating, "a rating must be a number from -1000000 to 1000000"};
  }
  std::vector<RatingChange> changes;
  std::vector<Side> sides = sides_of(teams, result);
  count_scores(sides);
  if (result.kind == GameResult::Kind::none || sides.empty() || sides.front().opponents == 0)
    return changes;

  rules.method == RatingMethod::royale ? weigh_by_place(sides) : weigh_by_elo(sides);
  const std::map<PlayerId, double> adjustments = performances(rules, sides, result);
  for (const Side& side : sides) {
    for (const RatedPlayer& player : side.team->players) {
      const bool is_new = std::cmp_less(player.games, rules.newcomer_games);
      const double earned = is_new ? rules.newcomer_k * side.surprise + rules.newcomer_bonus
                                   : rules.k * side.surprise;
      const double change = earned + adjustments.at(player.id);
      changes.push_back({player.id, player.has_left ? std::min(change, 0.0) : change,
                         side.score / side.opponents});
    }
  }
  return changes;
}

}  // namespace muster
