#include "simulate.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>

#include "input/input_error.hpp"
#include "input/rules_file.hpp"
#include "input/sample.hpp"
#include "input/ticket_file.hpp"
#include "simulation/simulation.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_tickets_mebibytes = 2048;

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
  if (arguments.sample > 0) return sample_traffic(vocabulary, arguments.sample);
  const auto on_line = [&](std::size_t line) {
    progress.update([&] { return fmt::format("reading line {}", line); });
  };
  TicketFile file = read_ticket_file(read_text_file(arguments.tickets, most_tickets_mebibytes),
                                     vocabulary, on_line);
  progress.wipe();
  for (const std::string& column : file.unused_columns) {
    fmt::print(stderr, "muster: {}: no rule uses the column {}\n", arguments.tickets,
               in_quotes(column));
  }
  // The default modes name attributes that most files do without.
  for (const std::string& column :
       arguments.config ? file.missing_columns : decltype(file.missing_columns){}) {
    fmt::print(stderr, "muster: {}: the rules name {}, but there is no such column\n",
               arguments.tickets, in_quotes(column));
  }
  return std::move(file.traffic);
}

void check_events_path(const std::string& events, const SimulateArguments& arguments,
                       std::span<const Action> script) {
  std::vector inputs = arguments.plugins;
  inputs.insert(inputs.end(), {arguments.tickets, arguments.config.value_or("")});
  for (const Action& action : script) {
    if (action.verb == Action::Verb::rules) inputs.push_back(action.subject);
  }
  for (const std::string& input : inputs) {
    if (std::error_code missing; std::filesystem::is_regular_file(input, missing) &&
                                 std::filesystem::equivalent(events, input, missing)) {
      throw InputError{fmt::format("--events would overwrite the input file {}", input)};
    }
  }
}

}  // namespace

void simulate(const SimulateArguments& arguments) {
  const std::vector<Action> script = parse_script(arguments.script);
  if (arguments.events) check_events_path(*arguments.events, arguments, script);
  const bool events_on_stdout = arguments.events == "-";
  Progress progress{!events_on_stdout || isatty(STDOUT_FILENO) == 0};
  std::vector<Rules> all_rules = load_all_rules(arguments, script);
  const Traffic traffic = load_traffic(arguments, Vocabulary{all_rules}, progress);
  for (Rules& rules : all_rules) {
    if (rules.datacenters.empty()) rules.datacenters = traffic.vocabulary.datacenters;
  }
  Director director{script, all_rules, traffic};

  // The process is ours, so --threads may go past oneTBB's limit of one for each core.
  std::optional<tbb::global_control> thread_limit;
  if (arguments.threads > 0) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, arguments.threads);
  }
  std::optional<EventWriter> events;
  if (arguments.events) events.emplace(*arguments.events, traffic);

  Simulation simulation{all_rules.front(), traffic, director, arguments.threads,
                        events ? &*events : nullptr};
  std::string summary = simulation.run(progress).render();
  summary.insert(0, director.answers());
  if (events) events->finish();
  progress.wipe();

  std::FILE* const out = events_on_stdout ? stderr : stdout;
  if (std::fputs(summary.c_str(), out) < 0 || std::fflush(out) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot write the summary"};
  }
}

}  // namespace muster::cli
