#include "simulation/rating_replay.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace muster::cli {
namespace {

/// So that one certain and wrong prediction does not make the loss infinite.
constexpr double least_chance = 1e-15;

Standing standing_of(std::size_t player, const ProfileStore& profiles, const RatingRules& rules,
                     Time now) {
  const std::optional<Profile> profile = profiles.get(PlayerId{player});
  const bool is_rated = profile && !profile->modes.empty();
  return standing_at(now, is_rated ? profile->modes.begin()->second : Standing{rules.initial},
                     rules);
}

GameRecord record_of(const PastGames::Game& past, MatchId id, const ProfileStore& profiles,
                     const RatingRules& rules) {
  GameRecord game{.match = id, .result = {GameResult::Kind::placements}, .time = Time{past.time}};
  for (const PastGames::Team& team : past.teams) {
    const auto is_ahead = [&](const PastGames::Team& other) { return other.place < team.place; };
    game.result.places.push_back(
        static_cast<std::size_t>(std::ranges::count_if(past.teams, is_ahead)));
    std::vector<RatedPlayer>& players = game.teams.emplace_back().players;
    for (const std::size_t player : team.players) {
      const Standing standing = standing_of(player, profiles, rules, game.time);
      players.push_back(
          {.id = PlayerId{player}, .rating = standing.rating, .deviation = standing.deviation});
    }
  }
  return game;
}

void score(const GameRecord& game, const RatingRules& rules, Replay& totals) {
  double pairs = 0;
  double log_loss = 0;
  double hits = 0;
  std::array<RatedTeam, 2> pair;
  for (std::size_t winner = 0; winner < game.teams.size(); ++winner) {
    for (std::size_t loser = 0; loser < game.teams.size(); ++loser) {
      if (game.result.places[winner] >= game.result.places[loser] ||
          game.teams[winner].players.size() != game.teams[loser].players.size())
        continue;
      pair[0] = game.teams[winner];
      pair[1] = game.teams[loser];
      const double chance = odds(rules, pair).front();
      ++pairs;
      log_loss -= std::log(std::max(chance, least_chance));
      hits += (chance >= 0.5 ? 0.5 : 0) + (chance > 0.5 ? 0.5 : 0);
    }
  }
  if (pairs == 0) return;
  const auto games = static_cast<double>(++totals.scored_games);
  totals.log_loss += (log_loss / pairs - totals.log_loss) / games;
  totals.accuracy += (hits / pairs - totals.accuracy) / games;
}

}  // namespace

Replay replay(const PastGames& past, const RatingRules& rules) {
  Replay result;
  MemoryProfiles profiles;
  for (std::uint64_t number = 0; const PastGames::Game& each : past.games) {
    const GameRecord game = record_of(each, MatchId{++number}, profiles, rules);
    score(game, rules, result);
    std::ignore = record(game, rules, profiles).value();
  }
  for (std::size_t player = 0; player < past.player_names.size(); ++player)
    result.standings.push_back(standing_of(player, profiles, rules, Time{past.games.back().time}));
  return result;
}

}  // namespace muster::cli
