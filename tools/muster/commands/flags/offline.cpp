// The commands that need no server.

#include "commands/check.hpp"
#include "commands/compare.hpp"
#include "commands/flags/options.hpp"
#include "commands/generate.hpp"
#include "commands/import.hpp"
#include "commands/selftest.hpp"
#include "commands/simulate.hpp"
#include "files/input_error.hpp"

namespace muster::cli {
namespace {

constexpr const char* tickets_help = "A CSV file with a row for each player";
constexpr const char* report_help = "Write a page of charts to this HTML file";

void add_simulate(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("simulate", "Run a ticket file on virtual time, and print a summary");
  auto& arguments = arguments_in<SimulateArguments>(command, [](const SimulateArguments& given) {
    if (given.tickets.empty() && given.sample == 0)
      throw InputError{"simulate needs a TICKETS file, or --sample N"};
    simulate(given);
  });
  CLI::Option* const tickets = command.add_option("TICKETS", arguments.tickets, tickets_help);
  add_count(command, "--sample", arguments.sample, most_made_up_tickets,
            "Use this many made-up tickets, and no file")
      ->excludes(tickets);
  add_columns(command, arguments.columns);
  command.get_option("--column")->needs(tickets);
  add_config(command, arguments.config);
  add_plugin(command, arguments.plugins);
  add_threads(command, arguments.threads);
  command.add_option("--events", arguments.events,
                     "Write each ticket's ending here as JSON Lines; - is standard output");
  command.add_option("--report", arguments.report, report_help);
  command
      .add_option("--at", arguments.script,
                  "At that time: rules=FILE, explain=PLAYER, or for a mode or data centre "
                  "open=NAME, pause=NAME, close=NAME, cap=NAME:MATCHES")
      ->type_name("SECONDS ACTION")
      ->allow_extra_args(false);
}

void add_compare(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "compare", "Run a ticket file under several rules, and show what differs");
  CompareArguments& arguments = arguments_in(command, compare);
  command.add_option("TICKETS", arguments.tickets, tickets_help)->required();
  command.add_option("RULES", arguments.configs, "TOML files: two or more, or one to sweep");
  add_columns(command, arguments.columns);
  command.add_option("--sweep", arguments.sweep,
                     "KEY=A,B,C or KEY=FIRST:LAST:STEP: a run for each");
  command.add_option("--report", arguments.report, report_help);
  command.add_flag("--json", arguments.as_json, "Print the figures as JSON");
  add_plugin(command, arguments.plugins);
  add_threads(command, arguments.threads);
}

void add_generate(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("generate", "Make up a ticket file");
  GenerateArguments& arguments = arguments_in(command, generate);
  Recipe& recipe = arguments.recipe;
  add_config(command, arguments.config);
  command.add_option("--rate", recipe.tickets_per_second, "Tickets that arrive in a second")
      ->check(from_to(0.0001, 1e9))
      ->required();
  CLI::App& length = *command.add_option_group("Length")->require_option(1);
  add_seconds(length, "--seconds", recipe.time, "For so long");
  add_count(length, "--tickets", recipe.tickets, most_made_up_tickets, "So many");
  command.add_option("--ratings", arguments.ratings,
                     "normal:MEAN,DEVIATION or uniform:LOW,HIGH (default: normal:1500,300)");
  command.add_option("--parties", arguments.parties,
                     "Weights of solos, duos and so on (default: 70,17,7,3,3)");
  command.add_option("--mode", arguments.modes, "NAME, or NAME:WEIGHT,... (default: all alike)");
  command.add_option("--roles", arguments.roles, "NAME:WEIGHT,... (default: as teams need them)");
  command.add_option("--attribute", arguments.attributes, "NAME=VALUE:WEIGHT,...")
      ->allow_extra_args(false);
  command
      .add_option("--cancelling", recipe.cancelling_share, "The share that gives up (default: 0)")
      ->check(from_to(0, 1));
  command.add_option("--seed", recipe.seed, "(default: 1)");
  command.add_option("--output", arguments.output, "The file to write (default: standard output)");
}

void add_checks(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("check", "Check files of rules");
  CheckArguments& arguments = arguments_in(command, check);
  command.add_option("RULES", arguments.configs, "TOML files")->required();
  add_plugin(command, arguments.plugins);

  using Paths = std::vector<std::string>;
  CLI::App& test = *app.add_subcommand("selftest", "Check that a policy is fit to be used");
  test.add_option("--plugin",
                  arguments_in<Paths>(test, [](const Paths& paths) { selftest(paths); }),
                  "A shared library with a policy (default: the built-in)");
}

void add_import(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("import", "Print another matchmaker's rules as a rules file");
  command.require_subcommand(1);
  CLI::App& flexmatch = *command.add_subcommand("flexmatch", "From Amazon GameLift FlexMatch");
  auto& path =
      arguments_in<std::string>(flexmatch, [](const std::string& file) { import_flexmatch(file); });
  flexmatch.add_option("FILE", path, "A rule set, as JSON")->required();
}

}  // namespace

void add_offline_commands(CLI::App& app) {
  add_simulate(app);
  add_compare(app);
  add_generate(app);
  add_checks(app);
  add_import(app);
}

}  // namespace muster::cli
