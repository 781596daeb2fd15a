#include "mode_keys.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "bound_keys.hpp"
#include "key_table.hpp"
#include "lobby_keys.hpp"

namespace muster::config {

/// For a limit whose start and relaxation are fields of their own.
template <auto start, auto relaxation, class Owner>
void into_limit(const Setting& setting, Owner& owner) {
  Limit limit;
  read(setting, limit);
  owner.*relaxation = limit.relaxation;
  for (const Setting& part : setting.is_table() ? setting.table() : std::vector{setting}) {
    if (!setting.is_table() || part.key() == "start") part.read(owner.*start);
  }
}

void read(const Setting& setting, std::vector<WindowScale>& scales) {
  constexpr std::string_view example = "of ratings and factors, such as [[2200, 1.5], [2600, 3]]";
  scales.clear();
  for (const Setting& item : setting.items(example)) {
    const std::vector<Setting> pair = item.items(example);
    item.require(pair.size() == 2, "be a list " + std::string{example});
    pair[0].read(scales.emplace_back().rating);
    pair[1].read(scales.back().factor);
  }
}

void read(const Setting& setting, WindowRule& rule) {
  rule = static_cast<WindowRule>(setting.one_of({"mutual", "oldest"}));
}

void read(const Setting& setting, Strategy& strategy) {
  strategy = static_cast<Strategy>(setting.one_of({"eager", "patient"}));
}

void read(const Setting& setting, PartyRating& method) {
  method = static_cast<PartyRating>(setting.one_of({"max", "average", "weighted"}));
}

void read(const Setting& setting, BalanceOn& basis) {
  basis = static_cast<BalanceOn>(setting.one_of({"parties", "players"}));
}

void read(const Setting& setting, std::vector<Role>& roles) {
  setting.require(setting.is_table(), "be a table of seats, such as { tank = 1, damage = 2 }");
  roles.clear();
  for (const Setting& role : setting.table())
    role.read(roles.emplace_back(Role{std::string{role.key()}}).seats);
}

// Such as "4+1 v 3+2".
void read(const Setting& setting, std::vector<std::vector<int>>& teams) {
  std::string text;
  setting.read(text);
  std::erase(text, ' ');
  teams.assign(1, {});
  for (const char *at = text.c_str(), *end = at + text.size();; ++at) {
    const auto [after, error] = std::from_chars(at, end, teams.back().emplace_back());
    at = after;
    setting.require(error == std::errc{} && (at == end || *at == '+' || *at == 'v'),
                    R"(be written like "4+1 v 3+2")");
    if (at == end) return;
    if (*at == 'v') teams.emplace_back();
  }
}

void read(const Setting& setting, std::vector<Faction>& factions) {
  constexpr auto keys = std::to_array<Key<Faction>>({
      {"name", into<&Faction::name>},
      {"team_size", into<&Faction::team_size>},
      {"team_count", into<&Faction::team_count>},
      {"min_team_size", into<&Faction::min_team_size>},
  });
  constexpr std::string_view example =
      R"(of tables, such as [{ name = "monster", team_size = 1 }])";
  factions.clear();
  for (const Setting& item : setting.items(example)) {
    item.require(item.is_table(), "be a list " + std::string{example});
    read_table(item, keys, "a faction", factions.emplace_back());
  }
}

void read(const Setting& setting, std::vector<ShapeRule>& shapes) {
  constexpr auto keys = std::to_array<Key<ShapeRule>>({
      {"shape", into<&ShapeRule::teams>},
      {"after_seconds", into<&ShapeRule::after>},
  });
  shapes.clear();
  for (const Setting& item :
       setting.items(R"(such as ["5 v 5", { shape = "5 v 3+2", after_seconds = 30 }])")) {
    ShapeRule& shape = shapes.emplace_back();
    item.is_table() ? read_table(item, keys, "a shape", shape) : read(item, shape.teams);
  }
}

template <DimensionRule::Kind kind>
void of_kind(const Setting& setting, DimensionRule& rule) {
  rule.kind = kind;
  if (kind != DimensionRule::Kind::solos_apart) return setting.read(rule.attribute);
  bool is_on = false;
  setting.read(is_on);
  setting.require(is_on, "be true: leave the dimension out to switch it off");
}

void read(const Setting& setting, std::vector<DimensionRule>& dimensions) {
  using enum DimensionRule::Kind;
  constexpr auto keys = std::to_array<Key<DimensionRule>>({
      {"equal", of_kind<equal>},
      {"shared_item", of_kind<shared_item>},
      {"distance", of_kind<distance>},
      {"solos_apart", of_kind<solos_apart>},
      {"demand", of_kind<demand>},
      {"party", [](const Setting& key, DimensionRule& rule) { read_party(key, rule.reading); }},
      {"missing", [](const Setting& key, DimensionRule& rule) { read_missing(key, rule.reading); }},
      {"default", [](const Setting& key, DimensionRule& rule) { read_default(key, rule.reading); }},
      {"vote", into<&DimensionRule::vote>},
      {"within", into_limit<&DimensionRule::within, &DimensionRule::relaxation>},
      {"growth_per_second", into<&DimensionRule::growth_per_second>},
      {"relax_after_seconds", into<&DimensionRule::relax_after>},
  });
  constexpr std::string_view example = R"(of tables, such as [{ equal = "input" }])";
  dimensions.clear();
  for (const Setting& item : setting.items(example)) {
    item.require(item.is_table(), "be a list " + std::string{example});
    read_table(item, keys, "a dimension", dimensions.emplace_back());
    item.require(item.count_of({"equal", "shared_item", "distance", "demand", "solos_apart"}) == 1,
                 "each have one of equal, shared_item, distance, demand and solos_apart");
    item.require(item.count_of({"within"}) == item.count_of({"distance"}) &&
                     item.count_of({"growth_per_second"}) <= item.count_of({"distance"}),
                 "have within with each distance, and within and growth_per_second with no other");
  }
}

constexpr auto mode_keys = std::to_array<Key<ModeRules>>({
    {"team_size", into<&ModeRules::team_size>},
    {"team_count", into<&ModeRules::team_count>},
    {"band_width", into<&ModeRules::band_width>},
    {"base_window", into_limit<&ModeRules::base_window, &ModeRules::window_relaxation>},
    {"window_growth_per_second", into<&ModeRules::window_growth_per_second>},
    {"max_window", into<&ModeRules::max_window>},
    {"window_rule", into<&ModeRules::window_rule>},
    {"allow_window_override", into<&ModeRules::allow_window_override>},
    {"max_wait_seconds", into<&ModeRules::max_wait>},
    {"priority_after_seconds", into<&ModeRules::priority_after>},
    {"party_rating", into<&ModeRules::party_rating>},
    {"casual_party_rating", into<&ModeRules::casual_party_rating>},
    {"party_max_weight", into<&ModeRules::party_max_weight>},
    {"party_max_spread", into<&ModeRules::party_max_spread>},
    {"full_party_only_vs_full_party", into<&ModeRules::full_party_only_vs_full_party>},
    {"same", into<&ModeRules::same>},
    {"dimensions", into<&ModeRules::dimensions>},
    {"recent_opponent_seconds", into<&ModeRules::recent_opponent_time>},
    {"roles", into<&ModeRules::roles>},
    {"base_ping", into_limit<&ModeRules::base_ping, &ModeRules::ping_relaxation>},
    {"ping_growth_per_second", into<&ModeRules::ping_growth_per_second>},
    {"max_ping", into<&ModeRules::max_ping>},
    {"streak_shift", into<&ModeRules::streak_shift>},
    {"max_streak_shift", into<&ModeRules::max_streak_shift>},
    {"factions", into<&ModeRules::factions>},
    {"shapes", into<&ModeRules::shapes>},
    {"balance_on", into<&ModeRules::balance_on>},
    {"team_mix", into<&ModeRules::team_mix>},
    {"allow_no_fill", into<&ModeRules::allow_no_fill>},
    {"min_players", into_limit<&ModeRules::min_players, &ModeRules::min_players_relaxation>},
    {"short_handed_after_seconds", into<&ModeRules::short_handed_after>},
    {"bot_fill_seconds", into<&ModeRules::bot_fill_after>},
    {"bot_fill_require_human_each_side", into<&ModeRules::bot_fill_require_human_each_side>},
    {"window_by_rating", into<&ModeRules::window_by_rating>},
    {"party_ping", into<&ModeRules::party_ping>},
    {"min_team_size", into<&ModeRules::min_team_size>},
    {"max_team_size_difference", into<&ModeRules::max_team_size_difference>},
    {"player_multiple", into<&ModeRules::player_multiple>},
    {"pack_teams", into<&ModeRules::pack_teams>},
    {"max_team_gap", into<&ModeRules::max_team_gap>},
    {"team_gap_growth_per_second", into<&ModeRules::team_gap_growth_per_second>},
    {"bounds", into<&ModeRules::bounds>},
    {"preferences", into<&ModeRules::preferences>},
    {"base_ping_over_best", into<&ModeRules::base_ping_over_best>},
    {"ping_over_best_growth_per_second", into<&ModeRules::ping_over_best_growth_per_second>},
    {"strategy", into<&ModeRules::strategy>},
    {"target_wait_seconds", into<&ModeRules::target_wait>},
    {"window_per_deviation", into<&ModeRules::window_per_deviation>},
    {"lobby", [](const Setting& table, ModeRules& mode) { read_section(table, mode.lobby); }},
    {"ratings", [](const Setting& table, ModeRules& mode) { read_section(table, mode.ratings); }},
});

ModeRules read_mode(const Setting& table, ModeRules mode) {
  read_table(table, mode_keys, "a mode", mode);
  return mode;
}

bool is_mode_key(std::string_view key) {
  return std::ranges::count(mode_keys, key, &Key<ModeRules>::name) > 0;
}

}  // namespace muster::config
