#include "matching/rules/validate_lobby.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "matching/rules/requirements.hpp"
#include "muster/limits.hpp"

namespace muster::matching {
namespace {

struct LobbyCheck : Requirements {
  void require_time(Duration time, const std::string& key) {
    require(time > Duration{} && time <= limits::duration, key,
            "be over 0, and at most 1000000000");
  }

  void require_points(double points, const std::string& key) {
    require(points >= 0 && points <= limits::rating, key, "be from 0 to 1000000");
  }

  void require_count(int count, int least, std::size_t most, const std::string& key) {
    require(count >= least && std::cmp_less_equal(count, most), key,
            "be from " + std::to_string(least) + " to " + std::to_string(most));
  }
};

void check_lobby(const LobbyRules& rules, LobbyCheck& check) {
  check.require_time(rules.ready_check_time, "lobby.ready_check_seconds");
  check.require(rules.missing <= Missing::drop, "lobby.missing", "be a Missing");
  check.require_time(rules.replace_time, "lobby.replace_seconds");
  check.require_count(rules.least_players.value_or(1), 1, limits::seats, "lobby.least_players");
  check.require(rules.build.size() <= limits::attribute_value_bytes, "lobby.build",
                "have at most 255 bytes");
  check.require_time(rules.join_time, "lobby.join_seconds");
  check.require_time(rules.rejoin_time, "lobby.rejoin_seconds");
  check.require_time(rules.max_game_time, "lobby.max_game_seconds");
}

void check_ratings(const RatingRules& rules, LobbyCheck& check) {
  check.require(rules.method <= RatingMethod::openskill, "ratings.method", "be a RatingMethod");
  check.require(std::abs(rules.initial) <= limits::rating, "ratings.initial",
                "be from -1000000 to 1000000");
  check.require_points(rules.k, "ratings.k");
  check.require(rules.newcomer_games >= 0, "ratings.newcomer_games", "be 0 or more");
  check.require_points(rules.newcomer_k, "ratings.newcomer_k");
  check.require_points(rules.newcomer_bonus, "ratings.newcomer_bonus");
  check.require_points(rules.max_performance, "ratings.max_performance");
  check.require_points(rules.size_advantage, "ratings.size_advantage");
  check.require(rules.season >= 0, "ratings.season", "be 0 or more");
  check.require(rules.season_keep >= 0 && rules.season_keep <= 1, "ratings.season_keep",
                "be from 0 to 1");
  for (const auto& [points, key] :
       {std::pair{rules.deviation, "deviation"}, {rules.beta, "beta"}}) {
    check.require(points >= 0.001 && points <= limits::rating, std::string{"ratings."} + key,
                  "be from 0.001 to 1000000");
  }
  check.require(rules.volatility >= 0 && rules.volatility <= limits::volatility,
                "ratings.volatility", "be from 0 to 1");
  check.require_time(rules.period, "ratings.period_seconds");
  const auto is_sound = [](const auto& weight) {
    return std::abs(weight.second) <= limits::rating;
  };
  check.require(rules.performance.size() <= limits::figures &&
                    std::ranges::all_of(rules.performance, is_sound),
                "ratings.performance", "have at most 16 weights, each from -1000000 to 1000000");
}

void check_warm_pool(const Rules& rules, LobbyCheck& check) {
  check.require_time(rules.warm_pool.cooldown, "warm_pool.cooldown_seconds");
  if (!rules.warm_pool.enabled) return;
  check.require(rules.warm_pool.keep.size() <= limits::modes, "warm_pool.keep",
                "have at most 1024 entries");
  for (const WarmStock& stock : rules.warm_pool.keep) {
    const auto mode = std::ranges::find(rules.modes, stock.mode, &ModeRules::name);
    check.require(mode != rules.modes.end(), "warm_pool.keep",
                  "name modes of the rules, and by default names 1v1");
    if (check.error) return;
    check.require(mode->base_ping ? std::ranges::count(rules.datacenters, stock.datacenter) > 0
                                  : stock.datacenter.empty(),
                  "warm_pool.keep",
                  "name one of the datacenters for a mode with base_ping, and none for any other");
    check.require(stock.size >= 0 && stock.size <= rules.instances.max_instances, "warm_pool.keep",
                  "have sizes from 0 to max_instances");
  }
}

}  // namespace

std::optional<RulesError> validate_lobby(const Rules& rules) {
  LobbyCheck check;
  check.require_time(rules.penalties.cooldown, "penalties.cooldown_seconds");
  check.require(rules.penalties.cooldown_growth >= 1 && rules.penalties.cooldown_growth <= 1000,
                "penalties.cooldown_growth", "be from 1 to 1000");
  check.require_time(rules.penalties.max_cooldown, "penalties.max_cooldown_seconds");
  check.require_time(rules.penalties.forgive_time, "penalties.forgive_seconds");
  check.require_time(rules.instances.spawn_time, "instances.spawn_seconds");
  check.require_time(rules.instances.answer_time, "instances.answer_seconds");
  check.require_time(rules.instances.heartbeat_time, "instances.heartbeat_seconds");
  check.require_time(rules.instances.token_time, "instances.token_seconds");
  check.require_count(rules.instances.spawn_attempts, 0, 16, "instances.spawn_attempts");
  check.require_count(rules.instances.max_instances, 1, limits::games, "instances.max_instances");
  check.require_count(rules.parties.max_size, 1, limits::party_size, "parties.max_size");
  check.require_time(rules.parties.invitation_time, "parties.invitation_seconds");
  check.require_time(rules.parties.idle_time, "parties.idle_seconds");
  check_warm_pool(rules, check);
  for (const ModeRules& mode : rules.modes) {
    check.mode = mode.name;
    check_lobby(mode.lobby, check);
    check_ratings(mode.ratings, check);
  }
  return check.error;
}

}  // namespace muster::matching
