#include <cstdio>
#include <exception>

#include <CLI/CLI.hpp>

#include "input/input_error.hpp"
#include "selftest.hpp"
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
  command
      .add_option("--plugin", arguments.plugins, "A shared library that adds plug-ins to the rules")
      ->allow_extra_args(false);
  command
      .add_option("--at", arguments.script,
                  "At that time: rules=FILE, explain=PLAYER, or for a mode or data centre "
                  "open=NAME, pause=NAME, close=NAME, cap=NAME:MATCHES")
      ->type_name("SECONDS ACTION")
      ->allow_extra_args(false);
  command.callback([&arguments] {
    if (arguments.tickets.empty() && arguments.sample == 0) {
      throw InputError{"simulate needs a TICKETS file, or --sample N"};
    }
    muster::cli::simulate(arguments);
  });
}

void add_selftest(CLI::App& app, std::vector<std::string>& plugins) {
  CLI::App& command = *app.add_subcommand("selftest", "Check that a policy is fit to be used");
  command.add_option("--plugin", plugins, "A shared library with a policy (default: the built-in)");
  command.callback([&plugins] { muster::cli::selftest(plugins); });
}

int run(int argc, char** argv) {
  CLI::App app{"Muster: a matchmaking engine for games", "muster"};
  app.set_version_flag("--version", "muster " MUSTER_VERSION);
  SimulateArguments simulate;
  add_simulate(app, simulate);
  std::vector<std::string> plugins_to_test;
  add_selftest(app, plugins_to_test);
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
