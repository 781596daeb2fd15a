#include "muster/rules_toml.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "lobby_keys.hpp"
#include "mode_keys.hpp"

namespace muster {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 20U;
// toml++ recurses once for each part of a dotted key, and sets no limit on that.
constexpr std::ptrdiff_t most_dots = 10'000;

using config::Failure;
using config::read_mode;
using config::Setting;

Rules read_rules(const toml::table& file) {
  Rules rules;
  ModeRules defaults;
  std::vector<Setting> modes;
  for (const Setting& setting : Setting::in_file_order(file)) {
    if (setting.key() == "tick_seconds") {
      setting.read(rules.tick_interval);
    } else if (setting.key() == "datacenters") {
      setting.read(rules.datacenters);
    } else if (setting.key() == "defaults") {
      defaults = read_mode(setting, {});
    } else if (setting.key() == "penalties") {
      config::read_section(setting, rules.penalties);
    } else if (setting.key() == "instances") {
      config::read_section(setting, rules.instances);
    } else if (setting.key() == "warm_pool") {
      config::read_section(setting, rules.warm_pool);
    } else if (setting.key() == "parties") {
      config::read_section(setting, rules.parties);
    } else if (setting.key() == "modes") {
      modes = setting.table();
    } else {
      setting.fail("unknown key " + config::in_quotes(setting.key()) +
                   ": the top level has only tick_seconds, datacenters, [defaults], [modes.NAME], "
                   "[penalties], [instances], [warm_pool] and [parties]");
    }
  }
  for (const Setting& mode : modes) {
    rules.modes.push_back(read_mode(mode, defaults));
    rules.modes.back().name = mode.key();
  }
  return rules;
}

/// The line that gave the faulty value: in the mode, in the defaults, or else the mode's heading.
std::uint32_t line_of(const RulesError& error, const toml::table& file) {
  const auto mode = file["modes"][error.mode];
  for (const auto node :
       {mode.at_path(error.key), file["defaults"].at_path(error.key), mode, file.at_path(error.key),
        file[error.key.substr(0, error.key.find('.'))]}) {
    if (node) return node.node()->source().begin.line;
  }
  return 1;
}

}  // namespace

Result<Rules, RulesError> parse_rules(std::string_view toml) {
  if (toml.size() > most_bytes) return RulesError{.message = "the rules are over 1 MiB", .line = 1};
  if (std::ranges::count(toml, '.') > most_dots) {
    return RulesError{.message = "the rules have over 10000 dots", .line = 1};
  }
  try {
    const toml::table file = toml::parse(toml);
    Rules rules = read_rules(file);
    std::optional<RulesError> error = validate(rules);
    if (!error) return rules;
    error->line = line_of(*error, file);
    return *error;
  } catch (const toml::parse_error& error) {
    return RulesError{.message = std::string{error.description()},
                      .line = error.source().begin.line};
  } catch (const Failure& failure) {
    return failure.error;
  }
}

}  // namespace muster
