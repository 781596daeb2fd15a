#include "commands/simulate.hpp"

#include <fmt/format.h>

#include "files/output_file.hpp"
#include "files/rules_file.hpp"
#include "report/findings.hpp"
#include "simulation/simulation.hpp"
#include "traffic/sample.hpp"
#include "traffic/ticket_source.hpp"

namespace muster::cli {
namespace {

/// The first, and then those that the script puts in force.
std::vector<Rules> load_all_rules(const SimulateArguments& arguments,
                                  std::span<const Action> script) {
  std::vector<Rules> all{load_rules_file(arguments.config, arguments.plugins).rules};
  for (const Action& action : script) {
    if (action.verb != Action::Verb::rules) continue;
    all.push_back(load_rules_file(action.subject, arguments.plugins).rules);
    all.back().version = all.size();
  }
  return all;
}

Traffic load_traffic(const SimulateArguments& arguments, const Vocabulary& vocabulary,
                     Progress& progress) {
  if (arguments.sample > 0) return make_up_traffic(vocabulary, Recipe::sample(arguments.sample));
  TicketSource source{arguments.tickets, arguments.columns};
  Traffic traffic = source.read(vocabulary, arguments.config.has_value(), progress);
  source.print_notices();
  return traffic;
}

void check_outputs(const SimulateArguments& arguments, std::span<const Action> script) {
  std::vector taken = arguments.plugins;
  taken.push_back(arguments.tickets);
  if (arguments.config) taken.push_back(*arguments.config);
  for (const Action& action : script) {
    if (action.verb == Action::Verb::rules) taken.push_back(action.subject);
  }
  if (arguments.events) {
    refuse_to_overwrite("--events", *arguments.events, events_output, taken);
    taken.push_back(*arguments.events);
  }
  if (arguments.report) refuse_to_overwrite("--report", *arguments.report, page_output, taken);
}

std::string report_of(const SimulateArguments& arguments, const Rules& rules,
                      const Summary& summary, const Study& study) {
  const std::string traffic = arguments.sample > 0
                                  ? fmt::format("{} made-up tickets", arguments.sample)
                                  : arguments.tickets;
  return report_page(
      traffic, nlohmann::json::array({findings_of(arguments.config.value_or("default rules"), rules,
                                                  summary, &study)}));
}

}  // namespace

void simulate(const SimulateArguments& arguments) {
  const std::vector<Action> script = parse_script(arguments.script);
  check_outputs(arguments, script);
  const bool is_output_taken = arguments.events == "-" || arguments.report == "-";
  Progress progress{!is_output_taken || isatty(STDOUT_FILENO) == 0};
  std::vector<Rules> all_rules = load_all_rules(arguments, script);
  const Traffic traffic = load_traffic(arguments, Vocabulary{all_rules}, progress);
  for (Rules& rules : all_rules) traffic.vocabulary.name_datacenters_in(rules);
  Director director{script, all_rules, traffic};

  std::optional<EventWriter> events;
  if (arguments.events) events.emplace(*arguments.events, traffic);
  std::optional<OutputFile> report;
  std::optional<Study> study;
  if (arguments.report) {
    report.emplace(*arguments.report, "the report");
    study.emplace(traffic);
  }

  Simulation simulation{all_rules.front(),
                        traffic,
                        director,
                        arguments.threads,
                        {events ? &*events : nullptr, study ? &*study : nullptr}};
  const Summary& summary = simulation.run(progress);
  if (events) events->finish();
  if (report) {
    report->write(report_of(arguments, all_rules.back(), summary, *study));
    report->close();
  }
  progress.wipe();
  print_result(director.answers() + summary.render(), is_output_taken);
}

}  // namespace muster::cli
