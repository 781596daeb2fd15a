#include "check.hpp"

#include <fmt/format.h>

#include "input/input_error.hpp"
#include "input/rules_file.hpp"
#include "output_file.hpp"
#include "system/clocks.hpp"

namespace muster::cli {
namespace {

std::string teams_in_words(const ModeRules& mode) {
  if (mode.factions.empty()) return fmt::format("{} x {}", mode.team_count, mode.team_size);
  std::vector<std::string> sides;
  sides.reserve(mode.factions.size());
  for (const Faction& faction : mode.factions) {
    sides.push_back(fmt::format("{} {} x {}", printable(faction.name), faction.team_count,
                                faction.team_size.value_or(mode.team_size)));
  }
  return fmt::to_string(fmt::join(sides, " against "));
}

/// Enough to see that the file was understood as it was meant.
std::string outline_of(const ModeRules& mode) {
  return fmt::format("  {}: teams {}; window {} + {} a second{}; times out after {} s\n",
                     printable(mode.name), teams_in_words(mode), mode.base_window,
                     mode.window_growth_per_second,
                     mode.max_window ? fmt::format(", up to {}", *mode.max_window) : "",
                     net::seconds_of(mode.max_wait));
}

}  // namespace

void check(const CheckArguments& arguments) {
  for (const std::string& path : arguments.configs) {
    std::string text = path + " is valid\n";
    for (const RulesFile file = load_rules_file(path, arguments.plugins);
         const ModeRules& mode : file.rules.modes)
      text += outline_of(mode);
    print_result(text);
  }
}

}  // namespace muster::cli
