#include "traffic/vocabulary.hpp"

#include <algorithm>

#include "muster/attributes.hpp"

namespace muster::cli {
namespace {

void add_name(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

void learn_rare(Vocabulary::Mode& mode, const std::string& name, bool is_number = true) {
  add_name(mode.rare_attributes, name);
  if (is_number) add_name(mode.numeric_attributes, name);
}

bool is_combined_as_number(const AttributeReading& reading) {
  return reading.party >= PartyValue::mean && reading.party <= PartyValue::most;
}

void learn(Vocabulary::Mode& mode, const DimensionRule& rule) {
  using enum DimensionRule::Kind;
  add_name(
      rule.kind == equal && !rule.reading.party ? mode.ticket_attributes : mode.player_attributes,
      rule.attribute);
  if (rule.kind == distance || is_combined_as_number(rule.reading))
    add_name(mode.numeric_attributes, rule.attribute);
  if (rule.kind != demand) return;
  learn_rare(mode, std::string{attributes::least_demanded} + rule.attribute);
  learn_rare(mode, std::string{attributes::most_demanded} + rule.attribute);
  learn_rare(mode, std::string{attributes::accepted} + rule.attribute, false);
}

void learn(Vocabulary::Mode& mode, const Measure& measure, bool counts_items = false) {
  const std::string& name = measure.attribute;
  if (name == "rating" || name == "ping" || name == "player") return;
  add_name(mode.player_attributes, name);
  if (is_combined_as_number(measure.reading) ||
      (!counts_items && measure.items.empty() && measure.statistic < Statistic::count))
    add_name(mode.numeric_attributes, name);
}

void learn(Vocabulary::Mode& mode, const Bound& bound) {
  const bool is_among = bound.kind == Bound::Kind::among;
  learn(mode, bound.measure, is_among);
  const auto* const reference = std::get_if<Measure>(&bound.reference);
  if (reference == nullptr) return;
  learn(mode, *reference, is_among);
  if (is_among && reference->attribute == "player")
    add_name(mode.lists_of_players, bound.measure.attribute);
  if (is_among && bound.measure.attribute == "player")
    add_name(mode.lists_of_players, reference->attribute);
}

void learn_ratings(Vocabulary::Mode& mode, const ModeRules& rules, bool has_other_modes) {
  learn_rare(mode, std::string{attributes::min_rating});
  learn_rare(mode, std::string{attributes::max_rating});
  if (rules.window_per_deviation > 0) learn_rare(mode, std::string{attributes::deviation});
  if (has_other_modes) learn_rare(mode, attributes::rating({}, rules.name));
  for (const Role& role : rules.roles) {
    learn_rare(mode, attributes::rating(role.name));
    learn_rare(mode, attributes::rating(role.name, rules.name));
  }
}

void learn(Vocabulary::Mode& mode, const ModeRules& rules) {
  const auto fit = [&](int size) {
    mode.largest_team = std::max(mode.largest_team, static_cast<std::size_t>(size));
  };
  if (rules.factions.empty()) fit(rules.team_size);
  for (const Faction& faction : rules.factions) fit(faction.team_size.value_or(rules.team_size));

  for (const std::string& name : rules.same) add_name(mode.ticket_attributes, name);
  for (const DimensionRule& rule : rules.dimensions) learn(mode, rule);
  for (const Bound& bound : rules.bounds) learn(mode, bound);
  for (const Preference& preference : rules.preferences) learn(mode, preference.measure);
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
      learn_ratings(*mode, each, rules.modes.size() > 1);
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

std::vector<std::string> Vocabulary::rare_attributes() const {
  std::vector<std::string> all;
  for (const Mode& mode : modes) {
    for (const std::string& name : mode.rare_attributes) add_name(all, name);
  }
  return all;
}

bool Vocabulary::has_mode_as_attribute() const {
  return modes.size() == 1 && std::ranges::count(attributes(), "mode") > 0;
}

}  // namespace muster::cli
