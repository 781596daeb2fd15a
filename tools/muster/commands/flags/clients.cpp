// The commands that talk to a server.

#include "commands/flags/options.hpp"
#include "commands/rate.hpp"
#include "commands/status.hpp"
#include "commands/ticket_commands.hpp"
#include "files/input_error.hpp"
#include "load/load.hpp"

namespace muster::cli {
namespace {

PlayerArguments& add_player(CLI::App& command, void (*run)(const PlayerArguments&)) {
  PlayerArguments& arguments = arguments_in(command, run);
  add_remote(command, arguments.remote);
  add_player_id(command, arguments.player)->required();
  return arguments;
}

void add_enqueue(CLI::App& app) {
  CLI::App& queue = *app.add_subcommand("enqueue", "Queue one player");
  PlayerArguments& arguments = add_player(queue, enqueue);
  queue.add_option("--mode", arguments.mode, "A mode of the server's rules")->required();
  queue.add_option("--rating", arguments.rating, "(default: that of their profile)")
      ->check(from_to(-limits::rating, limits::rating));
  queue.add_option("--role", arguments.roles, "One that they accept, first choice first");
  queue.add_option("--attribute", arguments.attributes, "NAME=VALUE, such as region=eu");
  queue.add_option("--ping", arguments.pings, "DATACENTER=MILLISECONDS");
  queue.add_flag("--casual", arguments.is_casual, "Not ranked");
}

void add_cancel(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("cancel", "Cancel a player's ticket");
  PlayerArguments& arguments = add_player(command, cancel);
  command.add_option("--ticket", arguments.ticket, "Only if it has this id")
      ->check(from_to(1, 1e19));
}

void add_status(CLI::App& app) {
  struct Arguments {
    Remote remote;
    bool as_json = false;
  };
  CLI::App& command = *app.add_subcommand("status", "Show what waits");
  auto& arguments = arguments_in<Arguments>(
      command, [](const Arguments& given) { status(given.remote, given.as_json); });
  add_remote(command, arguments.remote);
  command.add_flag("--json", arguments.as_json, "As JSON, with all metrics");
}

void add_rate(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "rate", "Replay past results, and show how well each rating method predicts them");
  RateArguments& arguments = arguments_in(command, rate_games);
  command
      .add_option("GAMES", arguments.games, "A CSV file with game, time, player, team and place")
      ->required();
  command.add_option("--method", arguments.method,
                     "elo, royale, glicko2 or openskill (default: all)");
  command.add_option("--config", arguments.config, "A TOML file, whose mode has the settings");
  command.add_option("--mode", arguments.mode, "The mode of --config and of --load");
  command.add_flag("--json", arguments.as_json, "Print the figures as JSON");
  command.add_option("--output", arguments.output, "Write the last ratings to this CSV file");
  add_columns(command, arguments.columns);
  command.add_flag("--load", arguments.loads, "Store the last ratings in a server's profiles");
  add_remote(command, arguments.remote);
  command.get_option("--server")->needs("--load");
}

void add_load(CLI::App& app) {
  CLI::App& load = *app.add_subcommand("load", "Send many tickets, or act as players");
  auto& arguments = arguments_in<LoadArguments>(load, [](const LoadArguments& given) {
    if (given.tickets + given.players == 0)
      throw InputError{"load needs --tickets N or --players N"};
    given.players > 0 ? load_players(given) : load_tickets(given);
  });
  add_remote(load, arguments.remote);
  load.add_option("--mode", arguments.mode,
                  "(default: 1v1, or else the first of the server's rules)");
  load.add_flag("--json", arguments.as_json, "Print the figures as JSON");
  CLI::Option* const tickets =
      add_count(load, "--tickets", arguments.tickets, 1e8, "Send so many solo tickets");
  add_count(load, "--batch", arguments.batch, wire::most_batch_items,
            "Tickets in a request (default: 1000)")
      ->needs(tickets);
  load.add_option("--rate", arguments.rate, "Tickets a second (default: as fast as they are taken)")
      ->check(from_to(1, 1e9))
      ->needs(tickets);
  CLI::Option* const players =
      add_count(load, "--players", arguments.players, 1e6, "Act as players 1 to N")
          ->excludes(tickets);
  add_seconds(load, "--seconds", arguments.time, "For so long (default: 30)")->needs(players);
  load.add_flag("--auto-queue,!--no-auto-queue", arguments.auto_queue,
                "They queue when idle (default)")
      ->needs(players);
  load.add_flag("--auto-accept,!--no-auto-accept", arguments.auto_accept,
                "They accept ready checks (default)")
      ->needs(players);
}

}  // namespace

void add_client_commands(CLI::App& app) {
  add_enqueue(app);
  add_cancel(app);
  add_player(*app.add_subcommand("explain", "Say why a player waits"), explain);
  add_status(app);
  add_load(app);
  add_rate(app);
}

}  // namespace muster::cli
