#include "muster/rules_toml.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "key_table.hpp"
#include "lobby_keys.hpp"
#include "mode_keys.hpp"

namespace muster {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 20U;
// toml++ recurses once for each part of a dotted key, and sets no limit on that.
constexpr std::ptrdiff_t most_dots = 10'000;

using config::read_mode;
using config::Setting;

/// The modes are read last, as the defaults may stand below them.
struct TopLevel {
  Rules rules;
  std::optional<Setting> defaults{};
  std::vector<Setting> modes{};
};

template <auto field>
void into_value(const Setting& setting, TopLevel& top) {
  setting.read(top.rules.*field);
}

template <auto field>
void into_section(const Setting& table, TopLevel& top) {
  config::read_section(table, top.rules.*field);
}

constexpr auto top_keys = std::to_array<config::Key<TopLevel>>({
    {"tick_seconds", into_value<&Rules::tick_interval>},
    {"datacenters", into_value<&Rules::datacenters>},
    {"defaults", [](const Setting& table, TopLevel& top) { top.defaults = table; }},
    {"modes", [](const Setting& table, TopLevel& top) { top.modes = table.table(); }},
    {"penalties", into_section<&Rules::penalties>},
    {"instances", into_section<&Rules::instances>},
    {"warm_pool", into_section<&Rules::warm_pool>},
    {"parties", into_section<&Rules::parties>},
});

TopLevel read_top_level(const toml::table& file, Rules rules) {
  TopLevel top{std::move(rules)};
  for (const Setting& setting : Setting::in_file_order(file)) {
    if (config::is_mode_key(setting.key())) {
      setting.fail("unknown key " + config::in_quotes(setting.key()) +
                   " for the top level: put it under [defaults] or [modes.NAME]");
    }
    config::read_key(setting, top_keys, "the top level", top);
  }
  return top;
}

Rules read_new_rules(const toml::table& file) {
  TopLevel top = read_top_level(file, {});
  const ModeRules defaults = top.defaults ? read_mode(*top.defaults, {}) : ModeRules{};
  for (const Setting& mode : top.modes)
    top.rules.modes.emplace_back(read_mode(mode, defaults)).name = mode.key();
  return std::move(top.rules);
}

Rules read_amendments(const toml::table& file, const Rules& rules) {
  TopLevel top = read_top_level(file, rules);
  std::vector<ModeRules>& modes = top.rules.modes;
  for (ModeRules& mode : modes) {
    if (top.defaults) mode = read_mode(*top.defaults, mode);
  }
  for (const Setting& table : top.modes) {
    const auto mode = std::ranges::find(modes, table.key(), &ModeRules::name);
    if (mode == modes.end()) table.fail("the rules have no mode " + config::in_quotes(table.key()));
    *mode = read_mode(table, *mode);
  }
  return std::move(top.rules);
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

/// For a value that is written as a spreadsheet would have it.
const char* hint_for(std::string_view toml, std::uint32_t line) {
  for (; line > 1; --line) toml.remove_prefix(toml.find('\n') + 1);
  toml = toml.substr(0, toml.find_first_of("#\r\n"));
  const std::size_t start = toml.find_first_not_of(" \t", toml.find('=') + 1);
  if (toml.find('=') == std::string_view::npos || start == std::string_view::npos) return "";
  const std::string_view value = toml.substr(start);
  if (std::isalpha(static_cast<unsigned char>(value.front())) != 0)
    return ": write true or false in small letters, and put text in quotes";
  const bool is_number = value.find_first_not_of("0123456789,.- \t") == std::string_view::npos;
  return is_number && value.find(',') != std::string_view::npos ? ": write a number as 1500.5" : "";
}

template <class Read>
Result<Rules, RulesError> parse(std::string_view toml, const Read& read) {
  if (toml.size() > most_bytes) return RulesError{.message = "the rules are over 1 MiB", .line = 1};
  if (std::ranges::count(toml, '.') > most_dots) {
    return RulesError{.message = "the rules have over 10000 dots", .line = 1};
  }
  try {
    const toml::table file = toml::parse(toml);
    Rules rules = read(file);
    std::optional<RulesError> error = validate(rules);
    if (!error) return rules;
    error->line = line_of(*error, file);
    return *error;
  } catch (const toml::parse_error& error) {
    return RulesError{
        .message = std::string{error.description()} + hint_for(toml, error.source().begin.line),
        .line = error.source().begin.line};
  } catch (const config::Failure& failure) {
    return failure.error;
  }
}

}  // namespace

Result<Rules, RulesError> parse_rules(std::string_view toml) {
  return parse(toml, read_new_rules);
}

Result<Rules, RulesError> amend_rules(const Rules& rules, std::string_view toml) {
  return parse(toml, [&rules](const toml::table& file) { return read_amendments(file, rules); });
}

}  // namespace muster
