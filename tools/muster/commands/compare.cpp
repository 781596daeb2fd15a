#include "commands/compare.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/output_file.hpp"
#include "files/rules_file.hpp"
#include "report/comparison.hpp"
#include "report/findings.hpp"
#include "server/observe/pages/page.hpp"
#include "simulation/simulation.hpp"
#include "simulation/sweep.hpp"
#include "traffic/ticket_source.hpp"

namespace muster::cli {
namespace {

struct Variant {
  std::string name;
  Rules rules;
};

std::vector<Variant> variants_of(const CompareArguments& arguments,
                                 const std::optional<Sweep>& sweep) {
  const std::vector<std::string>& configs = arguments.configs;
  if (sweep ? configs.size() > 1 : configs.size() < 2 || configs.size() > most_compared_runs)
    throw InputError{"compare needs 2 to 32 rules files, or at most one and --sweep"};
  std::vector<Variant> variants;
  if (!sweep) {
    for (const std::string& path : configs)
      variants.push_back({path, load_rules_file(path, arguments.plugins).rules});
    // A ticket that names no mode gets the first, which must be the same in every run.
    const std::string first = variants.front().rules.modes.front().name;
    for (Variant& variant : variants)
      std::ranges::stable_partition(variant.rules.modes,
                                    [&](const ModeRules& mode) { return mode.name == first; });
    return variants;
  }
  const Rules rules =
      load_rules_file(configs.empty() ? std::nullopt : std::optional{configs.front()},
                      arguments.plugins)
          .rules;
  for (const std::string& value : sweep->values)
    variants.push_back({value, sweep->apply(value, rules)});
  return variants;
}

nlohmann::json run_variant(Variant variant, const CompareArguments& arguments, TicketSource& source,
                           Progress& progress) {
  const std::span all_rules{&variant.rules, 1};
  const Traffic traffic = source.read(Vocabulary{all_rules}, !arguments.configs.empty(), progress);
  traffic.vocabulary.name_datacenters_in(variant.rules);
  for (const std::string& doubt : doubts_about(variant.rules)) {
    progress.wipe();
    fmt::print(stderr, "muster: {}: {}\n", printable(variant.name), doubt);
  }
  Director director{{}, all_rules, traffic};
  std::optional<Study> study;
  Study* const wanted = arguments.report ? &study.emplace(traffic) : nullptr;
  Simulation simulation{variant.rules, traffic, director, arguments.threads, {.study = wanted}};
  return findings_of(variant.name, variant.rules, simulation.run(progress), wanted);
}

}  // namespace

void compare(const CompareArguments& arguments) {
  if (arguments.report) {
    for (const auto& inputs : {arguments.configs, arguments.plugins, {arguments.tickets}})
      refuse_to_overwrite("--report", *arguments.report, page_output, inputs);
  }
  const std::optional sweep =
      arguments.sweep ? std::optional{parse_sweep(*arguments.sweep)} : std::nullopt;
  std::vector<Variant> variants = variants_of(arguments, sweep);
  TicketSource source{arguments.tickets, arguments.columns};
  Progress progress{true};
  nlohmann::json runs = nlohmann::json::array();
  for (Variant& variant : variants)
    runs.push_back(run_variant(std::move(variant), arguments, source, progress));
  progress.wipe();
  source.print_notices();

  // The page comes last, so that a path which cannot be written does not cost the table too.
  const std::string key = sweep ? sweep->key : "";
  const std::string page = arguments.report ? report_page(arguments.tickets, runs, key) : "";
  for (nlohmann::json& run : runs) {
    for (nlohmann::json& mode : run["modes"]) mode.erase("charts");
  }
  print_result(arguments.as_json ? pages::to_text({{"runs", runs}}) + "\n"
                                 : comparison_table(runs, sweep ? printable(key) : "rules"),
               arguments.report == "-");
  if (!arguments.report) return;
  OutputFile report{*arguments.report, "the report"};
  report.write(page);
  report.close();
}

}  // namespace muster::cli
