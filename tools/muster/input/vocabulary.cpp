#include "input/vocabulary.hpp"

#include <algorithm>

namespace muster::cli {
namespace {

void add_name(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

void learn(Vocabulary::Mode& mode, const ModeRules& rules) {
  const auto fit = [&](int size) {
    mode.largest_team = std::max(mode.largest_team, static_cast<std::size_t>(size));
  };
  if (rules.factions.empty()) fit(rules.team_size);
  for (const Faction& faction : rules.factions) fit(faction.team_size.value_or(rules.team_size));

  for (const std::string& name : rules.same) add_name(mode.ticket_attributes, name);
  for (const DimensionRule& rule : rules.dimensions) {
    add_name(
        rule.kind == DimensionRule::Kind::equal ? mode.ticket_attributes : mode.player_attributes,
        rule.attribute);
    if (rule.kind == DimensionRule::Kind::distance)
      add_name(mode.numeric_attributes, rule.attribute);
  }
  add_name(mode.player_attributes, rules.team_mix);
  if (!rules.factions.empty()) add_name(mode.player_attributes, "faction");
  if (!rules.roles.empty()) mode.roles = rules.roles;
  mode.uses_ping = mode.uses_ping || rules.base_ping;
  mode.uses_streaks = mode.uses_streaks || rules.streak_shift > 0;
  mode.has_plugins = mode.has_plugins || rules.plugins != Plugins{};
}

}  // namespace

Vocabulary::Vocabulary(std::span<const Rules> all_rules) {
  for (const Rules& rules : all_rules) {
    for (const std::string& name : rules.datacenters) add_name(datacenters, name);
    for (const ModeRules& each : rules.modes) {
      auto mode = std::ranges::find(modes, each.name, &Mode::name);
      if (mode == modes.end()) mode = modes.insert(mode, {.name = each.name});
      learn(*mode, each);
      for (const Role& role : each.roles) add_name(roles, role.name);
    }
  }
}

std::vector<std::string> Vocabulary::attributes() const {
  std::vector<std::string> all;
  for (const Mode& mode : modes) {
    for (const std::string& name : mode.ticket_attributes) add_name(all, name);
    for (const std::string& name : mode.player_attributes) add_name(all, name);
  }
  return all;
}

}  // namespace muster::cli
