#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "muster/bounds.hpp"
#include "muster/lobby_rules.hpp"
#include "muster/types.hpp"

namespace muster {

enum class WindowRule : std::uint8_t {
  mutual,  ///< Any two tickets of a match differ by at most the smaller of their windows.
  oldest,  ///< They differ by at most the window of the match's longest waiter.
};

/// How the ratings of a party's players become the rating of its ticket.
enum class PartyRating : std::uint8_t { max, average, weighted };

/// Whose ratings are evened out over the teams.
enum class BalanceOn : std::uint8_t { parties, players };

enum class Strategy : std::uint8_t {
  eager,    ///< Makes every match as soon as it is valid.
  patient,  ///< Waits for a better one where that is likely to pay: see docs/quality.md.
};

struct Role {
  std::string name{};
  int seats = 1;  ///< In each team.

  bool operator==(const Role&) const = default;
};

/// A side of a match: one team, or several that are allies.
struct Faction {
  std::string name{};
  std::optional<int> team_size{};  ///< If absent, the mode's.
  int team_count = 1;
  std::optional<Limit> min_team_size{};  ///< If absent, the mode's.

  bool operator==(const Faction&) const = default;
};

/// One way to fill a match with parties.
struct ShapeRule {
  std::vector<std::vector<int>> teams{};  ///< The party sizes of each: {{4, 1}, {3, 2}}.
  Duration after{};                       ///< One ticket of the match must have waited this long.

  bool operator==(const ShapeRule&) const = default;
};

/// A built-in test of who may share a match.
struct DimensionRule {
  enum class Kind : std::uint8_t {
    equal,        ///< The tickets agree on the attribute.
    shared_item,  ///< One item is in every player's list, such as "dust|mirage". Empty is any.
    distance,     ///< Tickets' numbers, each the mean of its players', lie near each other.
    solos_apart,  ///< The match has only solos, or only parties. It takes no attribute.
    demand,       ///< Each ticket may ask for a range or a list of the others' values.
  };

  Kind kind = Kind::equal;
  std::string attribute{};
  /// For `distance`: how far a ticket looks at first, and how fast that grows.
  double within = 0;
  double growth_per_second = 0;
  /// A ticket that has waited this long no longer insists. The others in its match still may.
  std::optional<Duration> relax_after{};
  Relaxation relaxation{};  ///< Of `within`.
  AttributeReading reading{};
  /// For `shared_item`: each player votes for the first of their items that all have.
  bool vote = false;

  bool operator==(const DimensionRule&) const = default;
};

/// From this rating up, windows are so many times as wide.
struct WindowScale {
  double rating = 0;
  double factor = 1;

  bool operator==(const WindowScale&) const = default;
};

class Dimension;
class Policy;
class TeamRule;

/// The host's own code: see plugins.hpp.
struct Plugins {
  std::vector<std::shared_ptr<const Dimension>> dimensions{};  ///< They chain in this order.
  std::shared_ptr<const Policy> policy{};  ///< If null, the greedy window policy.
  std::vector<std::shared_ptr<const TeamRule>> team_rules{};

  bool operator==(const Plugins&) const = default;
};

/// The rules of one game mode. docs/rules.md describes each field.
struct ModeRules {
  std::string name{};
  int team_size = 1;
  int team_count = 2;

  double band_width = 10;
  double base_window = 100;
  double window_growth_per_second = 20;
  std::optional<double> max_window{};
  WindowRule window_rule = WindowRule::mutual;
  bool allow_window_override = false;

  Duration max_wait = std::chrono::seconds{180};
  Duration priority_after = std::chrono::seconds{10};

  PartyRating party_rating = PartyRating::max;
  PartyRating casual_party_rating = PartyRating::average;
  double party_max_weight = 0.5;
  double party_max_spread = 0;  ///< 0 allows any spread.
  bool full_party_only_vs_full_party = false;

  /// Attributes on which all tickets of a match agree.
  std::vector<std::string> same{};
  std::vector<DimensionRule> dimensions{};
  Duration recent_opponent_time = std::chrono::seconds{30};

  std::vector<Role> roles{};

  // In milliseconds.
  std::optional<double> base_ping{};
  double ping_growth_per_second = 0;
  std::optional<double> max_ping{};

  double streak_shift = 0;
  double max_streak_shift = 100;

  std::vector<Faction> factions{};  ///< If there are any, they take the place of `team_count`.
  std::vector<ShapeRule> shapes{};  ///< If there are any, they replace the usual table.
  BalanceOn balance_on = BalanceOn::parties;
  std::string team_mix{};

  bool allow_no_fill = false;
  std::optional<int> min_players{};
  Duration short_handed_after = std::chrono::seconds{60};
  std::optional<Duration> bot_fill_after{};
  bool bot_fill_require_human_each_side = true;

  Plugins plugins{};

  // Of these, a matchmaker by itself reads only `ratings.deviation`.
  LobbyRules lobby{};
  RatingRules ratings{};

  // One with a rate or with steps takes the place of its limit's `growth_per_second`.
  Relaxation window_relaxation{};
  Relaxation ping_relaxation{};
  Relaxation min_players_relaxation{};
  std::vector<WindowScale> window_by_rating{};
  PartyValue party_ping = PartyValue::most;

  // For short-handed matches.
  std::optional<Limit> min_team_size{};
  std::optional<Limit> max_team_size_difference{};
  int player_multiple = 1;
  bool pack_teams = false;  ///< For those with bots too.

  std::optional<Limit> max_team_gap{};
  double team_gap_growth_per_second = 0;
  std::vector<Bound> bounds{};
  std::vector<Preference> preferences{};

  std::optional<Limit> base_ping_over_best{};
  double ping_over_best_growth_per_second = 0;
  Strategy strategy = Strategy::eager;
  std::optional<Duration> target_wait{};
  double window_per_deviation = 0;

  bool operator==(const ModeRules&) const = default;
};

struct Rules {
  /// How often the host means to tick. The matchmaker itself accepts any rhythm.
  Duration tick_interval = std::chrono::seconds{1};
  std::vector<ModeRules> modes{};
  /// The host's own number for this set of rules. Every match carries it.
  std::uint64_t version = 1;
  /// Where the matches of modes with `base_ping` can be played.
  std::vector<std::string> datacenters{};

  // A matchmaker by itself reads none of these.
  PenaltyRules penalties{};
  InstanceRules instances{};
  WarmPoolRules warm_pool{};
  PartyRules parties{};

  /// 1v1, 2v2, 3v3, 5v5, FFA4 and 3T2, each split by `region` and `input`.
  [[nodiscard]] static Rules defaults();
};

struct RulesError {
  std::string message{};   ///< Complete in itself: it names the mode and the key.
  std::string mode{};      ///< Empty if no one mode is at fault.
  std::string key{};       ///< As spelt in a rules file. Empty if no one key is at fault.
  std::uint32_t line = 0;  ///< From 1, or 0 if the rules did not come from text.
};

/// The first thing that is wrong with `rules`, if any. Any thread.
[[nodiscard]] std::optional<RulesError> validate(const Rules& rules);

}  // namespace muster
