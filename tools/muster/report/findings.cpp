#include "report/findings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "server/observe/pages/page.hpp"
#include "simulation/distribution.hpp"

namespace muster::pages {
extern const std::string_view report_js;
}

namespace muster::cli {
namespace {

using Json = nlohmann::json;

constexpr int most_depth_points = 400;

double in_thousandths(double number) {
  return std::round(number * 1000) / 1000;
}

Json figures_of(const std::vector<double>& samples) {
  if (samples.empty()) return {};
  Distribution distribution{samples};
  Json figures{{"mean", in_thousandths(distribution.mean())}};
  for (const auto& [name, share] : {std::pair{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}})
    figures[name] = in_thousandths(distribution.percentile(share));
  return figures;
}

Json every_percentile(const std::vector<double>& samples) {
  Json values = Json::array();
  if (samples.empty()) return values;
  Distribution distribution{samples};
  for (int percent = 0; percent < 100; ++percent)
    values.push_back(in_thousandths(distribution.percentile(percent / 100.0)));
  return values;
}

template <class Key, class Label = std::identity>
Json groups_of(const std::map<Key, Study::Group>& groups, const Label& label = {}) {
  Json list = Json::array();
  for (const auto& [key, group] : groups) {
    list.push_back({{"key", label(key)},
                    {"matched", group.waits_s.size()},
                    {"timed_out", group.timed_out},
                    {"wait", figures_of(group.waits_s)},
                    {"spread", figures_of(group.spreads)}});
  }
  return list;
}

/// As [seconds, tickets], each of which holds until the next. A stretch of time that has many
/// changes keeps its peak, and its last if that then holds for long.
Json depth_curve(const std::vector<std::pair<Time, std::size_t>>& depths) {
  Json points = Json::array();
  for (auto first = depths.begin(); first != depths.end();) {
    const Duration stretch = (depths.back().first - depths.front().first) / most_depth_points;
    const auto end = std::find_if(
        first, depths.end(), [&](const auto& each) { return each.first - first->first > stretch; });
    const auto add = [&points](auto point) {
      points.push_back({in_thousandths(net::seconds_of(point->first - Time{})), point->second});
    };
    const auto peak =
        std::ranges::max_element(first, end, {}, &std::pair<Time, std::size_t>::second);
    add(peak);
    if (peak != end - 1 && (end == depths.end() || end->first - end[-1].first > stretch))
      add(end - 1);
    first = end;
  }
  return points;
}

Json charts_of(const Study& study, const Study::Mode& mode, const Summary::Figures& figures) {
  const auto name_of = [&study](std::optional<RoleId> role) {
    return role ? study.roles()[static_cast<std::size_t>(*role)] : "any role";
  };
  return {{"by_rating", groups_of(mode.by_rating, in_thousandths)},
          {"by_party_size", groups_of(mode.by_party_size)},
          {"by_role", groups_of(mode.by_role, name_of)},
          {"gap_percentiles", every_percentile(figures.team_gaps)},
          {"ping_percentiles", every_percentile(figures.pings_over_best_ms)},
          {"depth", depth_curve(mode.depths)},
          {"timeouts", mode.timeouts_by_cause}};
}

}  // namespace

Json findings_of(const std::string& name, const Rules& rules, const Summary& summary,
                 const Study* study) {
  Json modes = Json::array();
  for (std::size_t number = 0; number < summary.modes().size(); ++number) {
    const Summary::Figures& figures = summary.modes()[number];
    if (figures.tickets == 0) continue;
    Json mode{{"name", figures.name},
              {"tickets", figures.tickets},
              {"matches", figures.spreads.size()},
              {"matched", figures.matched},
              {"timed_out", figures.timed_out},
              {"timed_out_at_the_end", figures.timed_out_at_the_end},
              {"cancelled", figures.cancelled + figures.withdrawn},
              {"rejected", figures.rejected},
              {"wait", figures_of(figures.waits_s)},
              {"spread", figures_of(figures.spreads)},
              {"gap", figures_of(figures.team_gaps)},
              {"role_gap", figures_of(figures.role_gaps)},
              {"ping_over_best", figures_of(figures.pings_over_best_ms)},
              {"parties_against_solos", figures.parties_against_solos}};
    for (const auto& [code, alike] : figures.rejections)
      mode["rejections"].push_back(
          {{"code", code}, {"tickets", alike.tickets}, {"reason", alike.first_reason}});
    if (study != nullptr && number < study->modes().size())
      mode["charts"] = charts_of(*study, study->modes()[number], figures);
    modes.push_back(std::move(mode));
  }
  Json in_rules = Json::array();
  for (const ModeRules& mode : rules.modes) in_rules.push_back(mode.name);
  return {{"name", name}, {"modes", std::move(modes)}, {"modes_in_rules", std::move(in_rules)}};
}

std::string report_page(const std::string& traffic_name, const Json& runs,
                        const std::string& swept_key) {
  return pages::assemble(pages::report_js,
                         {{"traffic", traffic_name}, {"runs", runs}, {"swept_key", swept_key}});
}

}  // namespace muster::cli
