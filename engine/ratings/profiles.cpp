#include "muster/profiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "muster/limits.hpp"
#include "ratings/sides.hpp"

namespace muster {
namespace {

constexpr std::size_t most_recent_opponents = 12;
constexpr std::size_t most_recent_games = 16;
constexpr std::size_t most_rated_games = 8;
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

/// Of all that a correction could change. It is stored, so it is FNV-1a, by words. Ratings are left
/// out, as a retry may have read them again.
std::uint64_t hash_of_result(const GameRecord& game) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325U;
  const auto add = [&](auto... words) {
    ((hash = (hash ^ static_cast<std::uint64_t>(words)) * 0x100'0000'01B3U), ...);
  };
  const auto& [kind, winner, places, figures] = game.result;
  add(game.ranked, kind, kind == GameResult::Kind::win ? winner : 0);
  std::ranges::for_each(places, add);
  for (const Figure& figure : figures) {
    add(figure.player, std::bit_cast<std::uint64_t>(figure.value));
    std::ranges::for_each(figure.name, add);
  }
  for (const RatedTeam& team : game.teams) {
    add(team.players.size(), team.unrated.size());
    for (const RatedPlayer& player : team.players) {
      add(player.id, player.has_left);
      std::ranges::for_each(player.role, add);
    }
  }
  return hash;
}

int streak_after(int streak, double score) {
  streak = std::clamp(streak, -longest_streak_kept, longest_streak_kept);
  if (score == 0.5) return 0;
  return score > 0.5 ? std::max(streak, 0) + 1 : std::min(streak, 0) - 1;
}

/// One player's part in recording a game.
class Entry {
 public:
  Entry(const GameRecord& game, const RatingRules& rules, const RatedPlayer& player,
        Profile profile)
      : game_{game}, rules_{rules}, player_{player}, profile_{std::move(profile)} {}

  [[nodiscard]] const Profile& profile() const { return profile_; }
  [[nodiscard]] bool is_new() const {
    return std::ranges::count(profile_.recent_games, game_.match) == 0;
  }
  [[nodiscard]] bool has_other_result(std::uint64_t hash) const {
    return std::ranges::any_of(profile_.rated_games, [&](const RatedGame& rated) {
      return rated.match == game_.match && rated.result_hash != hash &&
             rated.before.season >= rules_.season;
    });
  }
  /// As it was when the game was first recorded.
  [[nodiscard]] Standing standing_before() {
    const auto rated = find(own_key());
    return rated != profile_.rated_games.end() ? rated->before : present(own_key());
  }

  void note_game(std::vector<PlayerId> opponents);
  /// In place of whatever the game has done so far. With null, it is void.
  std::optional<RatingUpdate> apply(const RatingChange* change, std::uint64_t hash);

 private:
  /// A correction that names no role is for the one that was rated.
  [[nodiscard]] std::string own_key() const {
    const auto first = std::ranges::find(profile_.rated_games, game_.match, &RatedGame::match);
    const bool is_implied = player_.role.empty() && first != profile_.rated_games.end();
    return is_implied ? first->key : standing_key(game_.mode, player_.role);
  }
  [[nodiscard]] std::vector<RatedGame>::iterator find(const std::string& key) {
    return std::ranges::find_if(profile_.rated_games, [&](const RatedGame& rated) {
      return rated.match == game_.match && rated.key == key;
    });
  }
  [[nodiscard]] Standing present(const std::string& key) const {
    const auto known = profile_.modes.find(key);
    const Standing first{.rating = player_.rating, .season = rules_.season};
    return standing_at(game_.time, known != profile_.modes.end() ? known->second : first, rules_);
  }
  void amend(RatedGame& rated, const RatingChange* change);

  const GameRecord& game_;
  const RatingRules& rules_;
  const RatedPlayer& player_;
  Profile profile_;
};

void Entry::note_game(std::vector<PlayerId> opponents) {
  std::vector<MatchId>& games = profile_.recent_games;
  if (games.size() >= most_recent_games) games.erase(games.begin());
  games.push_back(game_.match);
  profile_.recent_opponents = std::move(opponents);
  const auto latest = std::span{games}.last(std::min(games.size(), most_rated_games));
  std::erase_if(profile_.rated_games, [&](const RatedGame& rated) {
    return std::ranges::count(latest, rated.match) == 0;
  });
}

// A game in a role counts towards the games and the streak of the mode too.
std::optional<RatingUpdate> Entry::apply(const RatingChange* change, std::uint64_t hash) {
  for (const std::string& key : {own_key(), game_.mode}) {
    if (change == nullptr || find(key) != profile_.rated_games.end()) continue;
    profile_.rated_games.push_back({game_.match, key, hash, profile_.modes[key] = present(key)});
  }
  std::optional<RatingUpdate> update;
  for (RatedGame& rated : profile_.rated_games) {
    if (rated.match != game_.match) continue;
    rated.result_hash = hash;
    const Standing& standing = profile_.modes[rated.key];
    const double before = standing.rating;
    if (rated.key == own_key()) {
      amend(rated, change);
      update = {player_.id, before, standing.rating};
    } else if (rated.key == game_.mode && change != nullptr) {
      const RatingChange counted{.score = change->score};
      amend(rated, &counted);
    } else {
      amend(rated, nullptr);
    }
  }
  return update;
}

// Later games keep their changes, and the deviation that they have left.
void Entry::amend(RatedGame& rated, const RatingChange* change) {
  Standing& standing = profile_.modes[rated.key];
  const double without = standing.rating - rated.change;
  standing.rating = std::clamp(without + (change != nullptr ? change->change : 0), -limits::rating,
                               limits::rating);
  standing.games -= rated.score && standing.games > 0 ? 1U : 0U;
  standing.games += change != nullptr ? 1U : 0U;
  rated.change = standing.rating - without;
  rated.score = change != nullptr ? std::optional{change->score} : std::nullopt;

  bool is_latest = true;
  standing.streak = rated.before.streak;
  for (RatedGame& since : std::span{&rated, std::to_address(profile_.rated_games.end())}) {
    if (since.key != rated.key) continue;
    since.before.streak = standing.streak;
    if (since.score) standing.streak = streak_after(standing.streak, *since.score);
    is_latest = is_latest && (&since == &rated || !since.score);
  }
  if (!is_latest) return;
  const bool has_new_doubt = change != nullptr && change->deviation > 0;
  standing.deviation = has_new_doubt ? change->deviation : rated.before.deviation;
  standing.volatility = has_new_doubt ? change->volatility : rated.before.volatility;
  standing.deviation_at = rated.before.deviation_at;
}

}  // namespace

Standing standing_at(Time now, Standing stored, const RatingRules& rules) {
  Standing standing = stored;
  standing.season = std::max(stored.season, rules.season);
  double kept = 1;
  if (standing.season > stored.season) {
    kept = std::pow(rules.season_keep, standing.season - stored.season);
    standing.rating = std::lerp(rules.initial, stored.rating, kept);
    standing.games = 0;
    standing.streak = 0;
  }
  if (!rules.has_deviations())
    return {standing.rating, standing.games, standing.streak, standing.season};

  if (stored.deviation == 0) {
    // Its games were rated by Elo, if it has any. After 40, a third of a newcomer's doubt is left.
    stored.deviation =
        rules.deviation / std::sqrt(1 + std::min(static_cast<double>(stored.games), 40.0) / 5);
    stored.deviation_at = now;
  }
  if (stored.volatility == 0) standing.volatility = rules.volatility;
  standing.deviation_at = std::max(now, stored.deviation_at);
  const double periods =
      std::chrono::duration<double>{standing.deviation_at - stored.deviation_at} / rules.period;
  const double grown =
      std::hypot(stored.deviation, ratings::elo_scale * standing.volatility * std::sqrt(periods));
  standing.deviation = std::lerp(rules.deviation, std::min(grown, rules.deviation), kept);
  return standing;
}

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
  std::vector<RatedTeam> teams = game.teams;
  std::vector<Entry> entries;
  for (RatedTeam& team : teams) {
    for (RatedPlayer& player : team.players) {
      const Standing standing =
          entries.emplace_back(game, rules, player, profiles.get(player.id).value_or(Profile{}))
              .standing_before();
      player.games = standing.games;
      player.deviation = standing.deviation;
      player.volatility = standing.volatility;
    }
  }
  const auto rated = rate(rules, teams, game.result);
  if (!rated) return rated.error();
  const std::vector<RatingChange>& changes = rated.value();

  const std::uint64_t hash = hash_of_result(game);
  const auto is_corrected = [hash](const Entry& entry) { return entry.has_other_result(hash); };
  const bool is_a_first_result =
      game.result.kind != GameResult::Kind::none && std::ranges::none_of(entries, is_corrected);
  std::vector<RatingUpdate> updates;
  for (auto next = entries.begin(); const RatedTeam& team : game.teams) {
    const std::vector<PlayerId> opponents = opponents_of(team, game);
    for (const RatedPlayer& player : team.players) {
      Entry& entry = *next++;
      if (is_a_first_result ? !entry.is_new() : !is_corrected(entry)) continue;
      if (is_a_first_result) entry.note_game(opponents);
      const auto change = std::ranges::find(changes, player.id, &RatingChange::player);
      const bool counts = game.ranked && change != changes.end();
      if (const auto update = entry.apply(counts ? &*change : nullptr, hash))
        updates.push_back(*update);
      profiles.set(player.id, entry.profile());
    }
  }
  return updates;
}

}  // namespace muster
