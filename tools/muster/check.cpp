#include "check.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "input/input_error.hpp"
#include "input/rules_file.hpp"
#include "output_file.hpp"

namespace muster::cli {
namespace {

std::string teams_in_words(const ModeRules& mode) {
  if (mode.factions.empty()) return fmt::format("{} x {}", mode.team_count, mode.team_size);
  std::vector<std::string> sides;
  sides.reserve(mode.factions.size());
  for (const Faction& faction : mode.factions) {
    sides.push_back(fmt::format("{} {} x {}", faction.name, faction.team_count,
                                faction.team_size.value_or(mode.team_size)));
  }
  return fmt::to_string(fmt::join(sides, " against "));
}

/// Enough to see that the file was understood as it was meant.
std::string outline_of(const ModeRules& mode) {
  std::string line =
      fmt::format("{}: teams {}; window {} + {} a second", mode.name, teams_in_words(mode),
                  mode.base_window, mode.window_growth_per_second);
  if (mode.max_window) line += fmt::format(", up to {}", *mode.max_window);
  if (!mode.same.empty()) line += fmt::format("; same {}", fmt::join(mode.same, ", "));
  for (std::string_view before = "; roles"; const Role& role : mode.roles)
    line += fmt::format("{} {} {}", std::exchange(before, ","), role.seats, role.name);
  if (mode.base_ping)
    line += fmt::format("; ping {} + {} a second", *mode.base_ping, mode.ping_growth_per_second);
  return fmt::format("  {}; times out after {} s\n", printable(line),
                     net::seconds_of(mode.max_wait));
}

}  // namespace

void check(const CheckArguments& arguments) {
  for (const std::string& path : arguments.configs) {
    std::string text = path + " is valid\n";
    const Rules rules = load_rules_file(path, arguments.plugins).rules;
    for (const ModeRules& mode : rules.modes) text += outline_of(mode);
    for (const std::string& doubt : doubts_about(rules))
      fmt::print(stderr, "muster: {}: {}\n", path, doubt);
    print_result(text);
  }
}

}  // namespace muster::cli
