#include <cstdio>
#include <exception>

#include <CLI/CLI.hpp>

#include "input/input_error.hpp"
#include "simulate.hpp"

namespace {

using muster::cli::InputError;
using muster::cli::SimulateArguments;

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

void add_simulate(CLI::App& app, SimulateArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("simulate", "Run a ticket file on virtual time, and print a summary");
  CLI::Option* tickets =
      command.add_option("TICKETS", arguments.tickets, "A CSV file with a row for each player");
  command.add_option("--sample", arguments.sample, "Use this many made-up tickets, and no file")
      ->check(CLI::Range(1, 10'000'000))
      ->excludes(tickets);
  command.add_option("--config", arguments.config, "A TOML file of rules (default: six modes)");
  command.add_option("--threads", arguments.threads, "Threads for a tick (default: one per core)")
      ->check(CLI::Range(1, 256));
  command.add_option("--events", arguments.events,
                     "Write each ticket's ending here as JSON Lines; - is standard output");
  command.callback([&arguments] {
    if (arguments.tickets.empty() && arguments.sample == 0) {
      throw InputError{"simulate needs a TICKETS file, or --sample N"};
    }
    muster::cli::simulate(arguments);
  });
}

int run(int argc, char** argv) {
  CLI::App app{"Muster: a matchmaking engine for games", "muster"};
  app.set_version_flag("--version", "muster " MUSTER_VERSION);
  SimulateArguments simulate;
  add_simulate(app, simulate);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_bad_input;
  }
  if (app.get_subcommands().empty()) throw InputError{"name a command\n\n" + app.help()};
  return 0;
}

int report(const std::exception& error, int exit_code) {
  std::fprintf(stderr, "muster: %s\n", error.what());
  return exit_code;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const InputError& error) {
    return report(error, exit_bad_input);
  } catch (const std::exception& error) {
    return report(error, exit_failure);
  }
}
