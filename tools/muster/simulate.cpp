#include "simulate.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>

#include "input/input_error.hpp"
#include "input/sample.hpp"
#include "input/ticket_file.hpp"
#include "muster/rules_toml.hpp"
#include "simulation/simulation.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_rules_mebibytes = 1;
constexpr std::size_t most_tickets_mebibytes = 2048;

Rules load_rules(const std::optional<std::string>& path) {
  if (!path) return Rules::defaults();
  auto rules = parse_rules(read_text_file(*path, most_rules_mebibytes).text);
  if (!rules) throw InputError{*path, rules.error().line, rules.error().message};
  return std::move(rules).value();
}

Traffic load_traffic(const SimulateArguments& arguments, const Rules& rules, Progress& progress) {
  if (arguments.sample > 0) return sample_traffic(rules, arguments.sample);
  const auto on_line = [&](std::size_t line) {
    progress.update([&] { return fmt::format("reading line {}", line); });
  };
  TicketFile file =
      read_ticket_file(read_text_file(arguments.tickets, most_tickets_mebibytes), rules, on_line);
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

void check_events_path(const std::string& events, const SimulateArguments& arguments) {
  for (const std::string& input : {arguments.tickets, arguments.config.value_or("")}) {
    if (std::error_code missing; std::filesystem::is_regular_file(input, missing) &&
                                 std::filesystem::equivalent(events, input, missing)) {
      throw InputError{fmt::format("--events would overwrite the input file {}", input)};
    }
  }
}

}  // namespace

void simulate(const SimulateArguments& arguments) {
  if (arguments.events) check_events_path(*arguments.events, arguments);
  const bool events_on_stdout = arguments.events == "-";
  Progress progress{!events_on_stdout || isatty(STDOUT_FILENO) == 0};
  const Rules rules = load_rules(arguments.config);
  const Traffic traffic = load_traffic(arguments, rules, progress);

  // The process is ours, so --threads may go past oneTBB's limit of one for each core.
  std::optional<tbb::global_control> thread_limit;
  if (arguments.threads > 0) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, arguments.threads);
  }
  std::optional<EventWriter> events;
  if (arguments.events) events.emplace(*arguments.events, traffic);

  Simulation simulation{rules, traffic, arguments.threads, events ? &*events : nullptr};
  const std::string summary = simulation.run(progress).render();
  if (events) events->finish();
  progress.wipe();

  std::FILE* const out = events_on_stdout ? stderr : stdout;
  if (std::fputs(summary.c_str(), out) < 0 || std::fflush(out) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot write the summary"};
  }
}

}  // namespace muster::cli
