#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>

#include "matching/rules/layout.hpp"
#include "matching/rules/mode_check.hpp"
#include "matching/rules/roles.hpp"
#include "matching/rules/validate_lobby.hpp"
#include "muster/limits.hpp"
#include "muster/rules.hpp"

namespace muster {
namespace {

using matching::is_valid_name;
using matching::Layout;
using matching::ModeCheck;
using matching::problem_with_names;

void check_teams(const ModeRules& mode, ModeCheck& check) {
  check.require(mode.team_size >= 1, "team_size", "be at least 1");
  check.require(mode.team_count >= 1, "team_count", "be at least 1");
  std::int64_t seats = mode.factions.empty() ? std::int64_t{mode.team_size} * mode.team_count : 0;
  check.require(std::cmp_less_equal(seats, limits::seats),
                mode.team_size >= mode.team_count ? "team_size" : "team_count",
                "leave a match at most 1024 seats");

  check.require_names(mode.factions, limits::factions, "factions", &Faction::name);
  for (const Faction& faction : mode.factions) {
    const int team_size = faction.team_size.value_or(mode.team_size);
    check.require(team_size >= 1 && faction.team_count >= 1, "factions",
                  "each have a team_size and a team_count of at least 1");
    if (!check.failed()) seats += std::int64_t{team_size} * faction.team_count;
    check.require(std::cmp_less_equal(seats, limits::seats), "factions",
                  "leave a match at most 1024 seats");
  }
}

void check_windows(const ModeRules& mode, ModeCheck& check) {
  check.require(std::isfinite(mode.band_width) && mode.band_width >= 0.001, "band_width",
                "be a finite number, at least 0.001");
  check.require_points(mode.base_window, "base_window");
  check.require_points(mode.window_growth_per_second, "window_growth_per_second");
  check.require(mode.max_window.value_or(mode.base_window) >= mode.base_window, "max_window",
                "be at least base_window");
  check.require(mode.window_rule <= WindowRule::oldest, "window_rule", "be a WindowRule");
  check.require_duration(mode.max_wait, "max_wait_seconds");
  check.require_duration(mode.priority_after, "priority_after_seconds");
}

void check_strategy(const ModeRules& mode, ModeCheck& check) {
  const Duration target = mode.target_wait.value_or(limits::duration);
  check.require(target >= std::chrono::milliseconds{1} && target <= limits::duration,
                "target_wait_seconds", "be from 0.001 to 1000000000");
  check.require(mode.strategy <= Strategy::patient, "strategy", "be a Strategy");
  if (mode.strategy != Strategy::patient) return;
  check.require(mode.target_wait.has_value(), "strategy",
                R"(come with target_wait_seconds if it is "patient")");
  check.require(!mode.plugins.policy, "strategy", R"(be "eager" in a mode with a policy)");
}

void check_parties(const ModeRules& mode, ModeCheck& check) {
  check.require(mode.party_rating <= PartyRating::weighted, "party_rating", "be a PartyRating");
  check.require(mode.casual_party_rating <= PartyRating::weighted, "casual_party_rating",
                "be a PartyRating");
  check.require(mode.party_max_weight >= 0 && mode.party_max_weight <= 1, "party_max_weight",
                "be from 0 to 1");
  check.require_points(mode.party_max_spread, "party_max_spread");
}

void check_dimensions(const ModeRules& mode, ModeCheck& check) {
  check.require_names(mode.same, limits::attributes, "same");
  check.require_duration(mode.recent_opponent_time, "recent_opponent_seconds");
  check.require(mode.dimensions.size() <= limits::dimensions, "dimensions", "be at most 16");
  for (const DimensionRule& rule : mode.dimensions) {
    check.require(rule.kind <= DimensionRule::Kind::demand, "dimensions", "each have a Kind");
    check.require(rule.kind == DimensionRule::Kind::solos_apart || is_valid_name(rule.attribute),
                  "dimensions", "each name an attribute of 1 to 64 printable bytes");
    check.require(std::isfinite(rule.within + rule.growth_per_second) && rule.within >= 0 &&
                      rule.growth_per_second >= 0,
                  "dimensions", "have a finite within and growth_per_second, 0 or more");
    const Duration relax_after = rule.relax_after.value_or(Duration{});
    check.require(relax_after >= Duration{} && relax_after <= limits::duration, "dimensions",
                  "have a relax_after_seconds from 0 to 1000000000");
  }
  const auto& plugins = mode.plugins.dimensions;
  check.require(plugins.size() <= limits::dimensions && std::ranges::count(plugins, nullptr) == 0,
                "plugins", "have at most 16 dimensions, none of them null");
  const auto& team_rules = mode.plugins.team_rules;
  check.require(
      team_rules.size() <= limits::dimensions && std::ranges::count(team_rules, nullptr) == 0,
      "plugins", "have at most 16 team rules, none of them null");
}

void check_ping_and_streaks(const ModeRules& mode, ModeCheck& check) {
  check.require_points(mode.base_ping.value_or(0), "base_ping");
  check.require_points(mode.ping_growth_per_second, "ping_growth_per_second");
  check.require(!mode.max_ping || *mode.max_ping >= mode.base_ping.value_or(0), "max_ping",
                "be at least base_ping");
  check.require_points(mode.streak_shift, "streak_shift");
  check.require_points(mode.max_streak_shift, "max_streak_shift");
}

void check_roles(const ModeRules& mode, const Layout& layout, ModeCheck& check) {
  if (mode.roles.empty()) return;
  check.require_names(mode.roles, limits::roles, "roles", &Role::name);
  std::int64_t seats = 0;
  for (const Role& role : mode.roles) {
    check.require(role.seats >= 1, "roles", "each have at least 1 seat");
    seats += role.seats;
  }
  check.require(layout.has_equal_teams(), "roles", "not be used with teams of different sizes");
  check.require(std::cmp_equal(seats, layout.largest_team()), "roles",
                "add up to the team size of " + std::to_string(layout.largest_team()) + ", not " +
                    std::to_string(seats));
  check.require(layout.largest_team() <= matching::Roles::most_team_size, "roles",
                "have at most 127 seats");
}

void check_shapes(const ModeRules& mode, const Layout& layout, ModeCheck& check) {
  if (mode.shapes.empty()) return;
  check.require(mode.shapes.size() <= limits::shapes, "shapes", "be at most 256");
  check.require(!layout.has_named_factions() || layout.teams().size() <= 4, "shapes",
                "not be used with factions that have over 4 teams in all");
  const auto fills = [](const std::vector<int>& parties, const Layout::Team& team) {
    const auto is_party = [](int size) {
      return size >= 1 && std::cmp_less_equal(size, limits::party_size);
    };
    return std::ranges::all_of(parties, is_party) &&
           std::cmp_equal(std::accumulate(parties.begin(), parties.end(), std::int64_t{}),
                          team.size);
  };
  for (std::size_t number = 1; const ShapeRule& shape : mode.shapes) {
    check.require(
        std::ranges::equal(shape.teams, layout.teams(), fills), "shapes",
        "each fill every team exactly, and number " + std::to_string(number++) + " does not");
    check.require(shape.after >= Duration{} && shape.after <= limits::duration, "shapes",
                  "have an after_seconds from 0 to 1000000000");
  }
}

void check_filling(const ModeRules& mode, const Layout& layout, ModeCheck& check) {
  check.require(mode.balance_on <= BalanceOn::players, "balance_on", "be a BalanceOn");
  check.require(mode.team_mix.empty() || is_valid_name(mode.team_mix), "team_mix",
                "be a name of up to 64 printable bytes");
  check.require(!mode.full_party_only_vs_full_party || layout.has_equal_teams(),
                "full_party_only_vs_full_party", "not be used with teams of different sizes");
  check.require(!mode.allow_no_fill ||
                    (layout.has_equal_teams() && layout.largest_team() <= limits::party_size),
                "allow_no_fill", "have teams of one size, of at most 128");
  const int least = mode.min_players.value_or(1);
  check.require(least >= 1 && std::cmp_less_equal(least, layout.seats()), "min_players",
                "be from 1 to the " + std::to_string(layout.seats()) + " seats of a match");
  check.require_duration(mode.short_handed_after, "short_handed_after_seconds");
  check.require_duration(mode.bot_fill_after.value_or(Duration{}), "bot_fill_seconds");
}

std::optional<RulesError> validate(const ModeRules& mode, const Rules& rules) {
  if (!is_valid_name(mode.name)) {
    return RulesError{.message = "a mode's name must have 1 to 64 printable bytes",
                      .mode = mode.name};
  }
  if (std::ranges::count(rules.modes, mode.name, &ModeRules::name) > 1) {
    return RulesError{.message = "two modes are named \"" + mode.name + "\"", .mode = mode.name};
  }
  ModeCheck check{mode};
  check_teams(mode, check);
  check_windows(mode, check);
  check_strategy(mode, check);
  check_parties(mode, check);
  check_dimensions(mode, check);
  check_ping_and_streaks(mode, check);
  if (!check.failed()) {
    const Layout layout{mode};
    check_roles(mode, layout, check);
    check_shapes(mode, layout, check);
    check_filling(mode, layout, check);
    check_limits(mode, layout, check);
    check_bounds(mode, check);
  }
  return check.error;
}

}  // namespace

Rules Rules::defaults() {
  const auto mode = [](std::string name, int team_size, int team_count) {
    return ModeRules{.name = std::move(name),
                     .team_size = team_size,
                     .team_count = team_count,
                     .same = {"region", "input"}};
  };
  return {.modes = {mode("1v1", 1, 2), mode("2v2", 2, 2), mode("3v3", 3, 2), mode("5v5", 5, 2),
                    mode("FFA4", 1, 4), mode("3T2", 2, 3)}};
}

std::optional<RulesError> validate(const Rules& rules) {
  if (rules.tick_interval < std::chrono::microseconds{1} ||
      rules.tick_interval > limits::duration) {
    return RulesError{.message = "tick_seconds must be from 0.000001 to 1000000000",
                      .key = "tick_seconds"};
  }
  if (rules.modes.empty() || rules.modes.size() > limits::modes) {
    return RulesError{.message = "the rules need 1 to 1024 modes, each a [modes.NAME] table",
                      .key = "modes"};
  }
  if (const std::string problem = problem_with_names(rules.datacenters, limits::datacenters);
      !problem.empty()) {
    return RulesError{.message = "datacenters must " + problem, .key = "datacenters"};
  }
  std::set<std::string_view> role_names;
  for (const ModeRules& mode : rules.modes) {
    if (auto error = validate(mode, rules)) return error;
    for (const Role& role : mode.roles) role_names.insert(role.name);
    if (role_names.size() <= limits::role_names) continue;
    return RulesError{.message = "the modes can have 255 different roles in all",
                      .mode = mode.name,
                      .key = "roles"};
  }
  return matching::validate_lobby(rules);
}

}  // namespace muster
