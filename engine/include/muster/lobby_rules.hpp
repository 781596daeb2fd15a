#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "muster/types.hpp"

namespace muster {

// The rules for what happens around a match. docs/lobby.md and docs/ratings.md describe each field.

/// What a match does about players who decline it, do not answer, or leave before it starts.
enum class Missing : std::uint8_t { fail, replace, drop };

/// Of one mode.
struct LobbyRules {
  bool ready_check = true;
  Duration ready_check_time = std::chrono::seconds{15};
  Missing missing = Missing::fail;
  Duration replace_time = std::chrono::seconds{15};
  std::optional<int> least_players{};

  std::string build{};
  Duration join_time = std::chrono::seconds{60};
  Duration rejoin_time = std::chrono::seconds{60};
  Duration max_game_time = std::chrono::hours{4};
  bool bot_takeover = false;
  bool backfill = false;
  bool drop_in = false;

  bool operator==(const LobbyRules&) const = default;
};

enum class RatingMethod : std::uint8_t { elo, royale, glicko2, openskill };

/// Of one mode.
struct RatingRules {
  RatingMethod method = RatingMethod::elo;
  double initial = 1500;
  double k = 32;
  int newcomer_games = 10;
  double newcomer_k = 64;
  double newcomer_bonus = 0;
  std::map<std::string, double, std::less<>> performance{};
  double max_performance = 8;
  bool by_role = false;

  double size_advantage = 240;
  int season = 0;
  double season_keep = 0.5;
  // For Glicko-2 and OpenSkill.
  double deviation = 350;
  double volatility = 0.06;
  Duration period = std::chrono::days{30};
  double beta = 123;

  [[nodiscard]] bool has_deviations() const { return method >= RatingMethod::glicko2; }

  bool operator==(const RatingRules&) const = default;
};

struct PenaltyRules {
  bool enabled = true;
  Duration cooldown = std::chrono::seconds{60};
  bool declined = true;
  bool no_answer = true;
  bool left_party = true;
  bool left_match = true;
  bool left_game = true;
  double cooldown_growth = 1;
  Duration max_cooldown = std::chrono::hours{1};
  Duration forgive_time = std::chrono::hours{24};
};

struct InstanceRules {
  Duration spawn_time = std::chrono::seconds{30};
  Duration answer_time = std::chrono::seconds{5};
  Duration heartbeat_time = std::chrono::seconds{10};
  Duration token_time = std::chrono::seconds{120};
  int spawn_attempts = 2;
  int max_instances = 100'000;
};

/// So many empty, ready game servers for one mode in one data centre.
struct WarmStock {
  std::string mode = "1v1";
  std::string datacenter{};  ///< Empty for a mode without `base_ping`.
  int size = 1;
};

struct WarmPoolRules {
  bool enabled = false;
  Duration cooldown = std::chrono::seconds{15};
  std::vector<WarmStock> keep{WarmStock{}};
};

struct PartyRules {
  int max_size = 8;
  Duration invitation_time = std::chrono::seconds{30};
  Duration idle_time = std::chrono::hours{12};
};

}  // namespace muster
