#include "muster/profiles.hpp"

#include <algorithm>

#include "muster/limits.hpp"

namespace muster {
namespace {

constexpr std::size_t most_recent_opponents = 12;
constexpr std::size_t most_recent_games = 16;
constexpr int longest_streak_kept = 1'000'000;

std::vector<PlayerId> opponents_of(const RatedTeam& ours, const GameRecord& game) {
  std::vector<PlayerId> opponents;
  for (const RatedTeam& team : game.teams) {
    if (&team == &ours || (team.faction && team.faction == ours.faction)) continue;
    if (opponents.size() + team.players.size() > most_recent_opponents) return {};
    std::ranges::transform(team.players, std::back_inserter(opponents), &RatedPlayer::id);
  }
  return opponents;
}

void count_game(const RatingChange& change, Standing& standing) {
  ++standing.games;
  const int streak = std::clamp(standing.streak, -longest_streak_kept, longest_streak_kept);
  standing.streak = 0;
  if (change.score > 0.5) standing.streak = std::max(streak, 0) + 1;
  if (change.score < 0.5) standing.streak = std::min(streak, 0) - 1;
}

// A game in a role counts towards the games and the streak of the mode too.
RatingUpdate apply(const RatingChange& change, const RatedPlayer& player, const std::string& mode,
                   Profile& profile) {
  const auto standing_in = [&](const std::string& role) -> Standing& {
    return profile.modes.try_emplace(standing_key(mode, role), Standing{player.rating})
        .first->second;
  };
  Standing& standing = standing_in(player.role);
  const double before = standing.rating;
  standing.rating = std::clamp(before + change.change, -limits::rating, limits::rating);
  count_game(change, standing);
  if (!player.role.empty()) count_game(change, standing_in({}));
  return {change.player, before, standing.rating};
}

}  // namespace

std::optional<Profile> MemoryProfiles::get(PlayerId player) const {
  const auto profile = profiles_.find(player);
  if (profile == profiles_.end()) return std::nullopt;
  return profile->second;
}

std::vector<std::string> roles_of(std::span<const RatingUpdate> updates, const GameRecord& game) {
  std::map<PlayerId, std::string> by_player;
  for (const RatedTeam& team : game.teams) {
    for (const RatedPlayer& player : team.players) {
      if (!player.role.empty()) by_player[player.id] = player.role;
    }
  }
  std::vector<std::string> roles;
  for (const RatingUpdate& update : updates.first(by_player.empty() ? 0 : updates.size()))
    roles.push_back(by_player[update.player]);
  return roles;
}

Result<std::vector<RatingUpdate>> record(const GameRecord& game, const RatingRules& rules,
                                         ProfileStore& profiles) {
  std::map<PlayerId, Profile> known;
  std::vector<RatedTeam> teams = game.teams;
  for (RatedTeam& team : teams) {
    for (RatedPlayer& player : team.players) {
      const Profile& profile = known[player.id] = profiles.get(player.id).value_or(Profile{});
      const auto standing = profile.modes.find(standing_key(game.mode, player.role));
      player.games = standing == profile.modes.end() ? 0 : standing->second.games;
    }
  }
  const auto changes = rate(rules, teams, game.result);
  if (!changes) return changes.error();

  std::vector<RatingUpdate> updates;
  if (game.result.kind == GameResult::Kind::none) return updates;
  for (const RatedTeam& team : game.teams) {
    const std::vector<PlayerId> opponents = opponents_of(team, game);
    for (const RatedPlayer& player : team.players) {
      Profile& profile = known[player.id];
      if (std::ranges::count(profile.recent_games, game.match) > 0) continue;
      if (profile.recent_games.size() >= most_recent_games)
        profile.recent_games.erase(profile.recent_games.begin());
      profile.recent_games.push_back(game.match);
      profile.recent_opponents = opponents;
      const auto change = std::ranges::find(changes.value(), player.id, &RatingChange::player);
      if (game.ranked && change != changes.value().end())
        updates.push_back(apply(*change, player, game.mode, profile));
      profiles.set(player.id, profile);
    }
  }
  return updates;
}

}  // namespace muster
