#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/types.hpp"

namespace muster {

enum class WindowRule : std::uint8_t {
  mutual,  ///< Any two tickets of a match differ by at most the smaller of their windows.
  oldest,  ///< They differ by at most the window of the match's longest waiter.
};

/// How the ratings of a party's players become the rating of its ticket.
enum class PartyRating : std::uint8_t { max, average, weighted };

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
};

struct Rules {
  /// How often the host means to tick. The matchmaker itself accepts any rhythm.
  Duration tick_interval = std::chrono::seconds{1};
  std::vector<ModeRules> modes{};
  /// The host's own number for this set of rules. Every match carries it.
  std::uint64_t version = 1;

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
