#include "commands/check.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "files/input_error.hpp"
#include "files/output_file.hpp"
#include "files/rules_file.hpp"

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

std::string in_words(double start, const Relaxation& relaxation, double usual_rate) {
  if (relaxation.steps.empty())
    return fmt::format("{} + {} a second", start,
                       relaxation.per_second > 0 ? relaxation.per_second : usual_rate);
  std::string words = relaxation.per_second > 0 ? in_words(start, {}, relaxation.per_second)
                                                : fmt::to_string(start);
  for (const auto [after, value] : relaxation.steps)
    words += fmt::format(", {} after {} s", value, net::seconds_of(after));
  return words;
}

/// Enough to see that the file was understood as it was meant.
std::string outline_of(const ModeRules& mode) {
  std::string line = fmt::format(
      "{}: teams {}; window {}", mode.name, teams_in_words(mode),
      in_words(mode.base_window, mode.window_relaxation, mode.window_growth_per_second));
  if (mode.max_window) line += fmt::format(", up to {}", *mode.max_window);
  if (!mode.same.empty()) line += fmt::format("; same {}", fmt::join(mode.same, ", "));
  for (std::string_view before = "; roles"; const Role& role : mode.roles)
    line += fmt::format("{} {} {}", std::exchange(before, ","), role.seats, role.name);
  if (mode.base_ping)
    line +=
        "; ping " + in_words(*mode.base_ping, mode.ping_relaxation, mode.ping_growth_per_second);
  if (const auto& over = mode.base_ping_over_best)
    line += "; ping over the best " +
            in_words(over->start, over->relaxation, mode.ping_over_best_growth_per_second);
  if (mode.strategy == Strategy::patient)
    line += fmt::format("; patient, for a mean wait of {} s",
                        net::seconds_of(mode.target_wait.value()));
  if (const auto& gap = mode.max_team_gap)
    line += "; team gap " + in_words(gap->start, gap->relaxation, mode.team_gap_growth_per_second);
  for (std::string_view before = "; bounds"; const Bound& bound : mode.bounds)
    line += fmt::format("{} {}", std::exchange(before, ","), bound.name);
  for (std::string_view before = "; preferences"; const Preference& preference : mode.preferences)
    line += fmt::format("{} {}", std::exchange(before, ","), preference.name);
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
