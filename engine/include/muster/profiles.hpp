#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "muster/ratings.hpp"

namespace muster {

/// A player's record in one mode's ranked games.
struct Standing {
  double rating = 0;
  std::uint64_t games = 0;
  int streak = 0;  ///< Wins in a row, or if negative losses.
  int season = 0;
  // These are 0 unless the mode's method has them.
  double deviation = 0;
  double volatility = 0;
  Time deviation_at{};  ///< The deviation has grown since then.

  bool operator==(const Standing&) const = default;
};

/// What a stored standing has become by `now`: reset if a new season has begun, and less certain
/// for the time away. A newcomer's is that of `Standing{.rating = rules.initial}`.
[[nodiscard]] Standing standing_at(Time now, Standing stored, const RatingRules& rules);

/// What one ranked game did to one standing, so that its result can be corrected.
struct RatedGame {
  MatchId match{};
  std::string key{};  ///< In `Profile::modes`.
  std::uint64_t result_hash = 0;
  Standing before{};
  double change = 0;
  std::optional<double> score{};  ///< Absent if it is void.

  bool operator==(const RatedGame&) const = default;
};

/// The key in `Profile::modes` for one role of a mode, such as "5v5|tank".
[[nodiscard]] inline std::string standing_key(const std::string& mode, const std::string& role) {
  return role.empty() ? mode : mode + '|' + role;
}

struct Profile {
  std::map<std::string, Standing, std::less<>> modes{};
  /// Those of their last game, unless it had more than 12.
  std::vector<PlayerId> recent_opponents{};
  /// The last 16 that were recorded, so that none is recorded twice.
  std::vector<MatchId> recent_games{};
  /// For the ranked ones among the last 8 of those, oldest first.
  std::vector<RatedGame> rated_games{};

  bool operator==(const Profile&) const = default;
};

/// Where profiles are kept. It is called on the thread that uses the `Hub`, and must not throw or
/// call that.
class ProfileStore {
 public:
  virtual ~ProfileStore() = default;

  [[nodiscard]] virtual std::optional<Profile> get(PlayerId player) const = 0;
  virtual void set(PlayerId player, const Profile& profile) = 0;
  virtual void erase(PlayerId player) = 0;
};

/// Keeps every profile until it is erased. One thread at a time.
class MemoryProfiles final : public ProfileStore {
 public:
  [[nodiscard]] std::optional<Profile> get(PlayerId player) const override;
  void set(PlayerId player, const Profile& profile) override { profiles_[player] = profile; }
  void erase(PlayerId player) override { profiles_.erase(player); }

 private:
  std::unordered_map<PlayerId, Profile> profiles_;
};

/// A game that has ended.
struct GameRecord {
  MatchId match{};
  std::string mode{};
  bool ranked = true;
  /// With the ratings that its players queued with. Their games, deviations and volatilities are
  /// taken from their profiles.
  std::vector<RatedTeam> teams{};
  GameResult result{};
  Time time{};
};

struct RatingUpdate {
  PlayerId player{};
  double before = 0;
  double after = 0;
};

/// For each update, the role whose rating it changed. Empty if none is for a role.
[[nodiscard]] std::vector<std::string> roles_of(std::span<const RatingUpdate> updates,
                                                const GameRecord& game);

/// Enters a game with a result into its players' profiles, except those that have it already. A
/// casual one sets only their recent opponents.
///
/// If a ranked game is recorded again with another result, that takes the place of the first, and
/// with no result the game is void. That reaches the players who still have it in `rated_games`.
Result<std::vector<RatingUpdate>> record(const GameRecord& game, const RatingRules& rules,
                                         ProfileStore& profiles);

}  // namespace muster
