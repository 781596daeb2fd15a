#include "report/comparison.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "files/input_error.hpp"
#include "files/text_table.hpp"

namespace muster::cli {
namespace {

struct Figure {
  std::string_view heading;
  const char* pointer;
  int decimals;
  bool is_usual = true;  ///< Otherwise it is left out of a mode where no run has more than 0.
};

constexpr auto compared = std::to_array<Figure>({
    {"matched", "/matched", 0},
    {"timed out", "/timed_out", 0},
    {"at the end", "/timed_out_at_the_end", 0},
    {"cancelled", "/cancelled", 0},
    {"rejected", "/rejected", 0},
    {"wait s", "/wait/mean", 2},
    {"p90", "/wait/p90", 2},
    {"spread", "/spread/mean", 1},
    {"p90", "/spread/p90", 1},
    {"team gap", "/gap/mean", 1},
    {"p90", "/gap/p90", 1},
    {"role gap", "/role_gap/mean", 1, false},
    {"ping over best", "/ping_over_best/mean", 1, false},
    {"party v solos", "/parties_against_solos", 0, false},
});

std::optional<double> figure_in(const nlohmann::json& run, const std::string& mode,
                                const Figure& figure) {
  const nlohmann::json::json_pointer pointer{figure.pointer};
  for (const nlohmann::json& each : run.at("modes")) {
    if (each.at("name") == mode && each.contains(pointer)) return each.at(pointer).get<double>();
  }
  return std::nullopt;
}

std::vector<TableRow> cells_of(const nlohmann::json& runs, const std::string& mode,
                               const std::string& heading) {
  std::vector<TableRow> rows{{heading}};
  for (const nlohmann::json& run : runs) rows.push_back({run.at("name").get<std::string>()});
  if (runs.size() == 2) rows.push_back({"change"});
  for (const Figure& figure : compared) {
    const auto has_some = [&](const nlohmann::json& run) {
      return figure_in(run, mode, figure) > 0;
    };
    if (!figure.is_usual && std::none_of(runs.begin(), runs.end(), has_some)) continue;
    rows.front().emplace_back(figure.heading);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const std::optional<double> value = figure_in(runs[run], mode, figure);
      rows[run + 1].push_back(value ? fmt::format("{:.{}f}", *value, figure.decimals) : "-");
    }
    if (runs.size() != 2) continue;
    const std::optional<double> before = figure_in(runs[0], mode, figure);
    const std::optional<double> after = figure_in(runs[1], mode, figure);
    rows.back().push_back(
        before && after ? fmt::format("{:+.{}f}", *after - *before, figure.decimals) : "-");
  }
  return rows;
}

std::string notes_on(const nlohmann::json& runs, const std::string& mode) {
  const auto has_it = [&mode](const nlohmann::json& run) {
    const nlohmann::json& names = run.at("modes_in_rules");
    return std::find(names.begin(), names.end(), mode) != names.end();
  };
  std::string notes;
  for (const nlohmann::json& run : runs) {
    if (!has_it(run) && std::any_of(runs.begin(), runs.end(), has_it))
      notes += fmt::format("  {} has no mode {}, so it has no figures here.\n",
                           printable(run.at("name").get<std::string>()), in_quotes(mode));
  }
  return notes;
}

}  // namespace

std::string comparison_table(const nlohmann::json& runs, const std::string& heading) {
  std::vector<std::string> shown;
  std::string text;
  for (const nlohmann::json& run : runs) {
    for (const nlohmann::json& mode : run.at("modes")) {
      const auto name = mode.at("name").get<std::string>();
      if (std::ranges::count(shown, name) > 0) continue;
      shown.push_back(name);
      text += fmt::format("{}{}: {} tickets\n{}", text.empty() ? "" : "\n", printable(name),
                          mode.at("tickets").get<std::size_t>(),
                          text_table(cells_of(runs, name, heading), "lr", "  "));
      text += notes_on(runs, name);
    }
  }
  return shown.empty() ? "There are no tickets.\n" : text;
}

}  // namespace muster::cli
