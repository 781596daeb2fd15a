#include "command_line.hpp"

#include <map>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "demo.hpp"
#include "input/input_error.hpp"
#include "instance.hpp"
#include "load.hpp"
#include "selftest.hpp"
#include "serve.hpp"
#include "simulate.hpp"
#include "status.hpp"
#include "system/numbers.hpp"
#include "ticket_commands.hpp"

namespace muster::cli {
namespace {

/// Unlike `CLI::Range`, it also turns away what is not a number.
CLI::Validator from_to(double least, double most) {
  const std::string range = fmt::format("from {} to {:.0f}", least, most);
  return {[=](const std::string& text) {
            const double value = net::parse_number<double>(text).value_or(least - 1);
            return value >= least && value <= most ? "" : "it must be a number " + range;
          },
          ""};
}

template <class Target>
CLI::Option* add_seconds(CLI::App& command, const std::string& flag, Target& time,
                         const std::string& help) {
  const auto set = [&time](double seconds) {
    time = std::chrono::duration_cast<Duration>(std::chrono::duration<double>{seconds});
  };
  return command.add_option_function<double>(flag, set, help)->check(from_to(0.001, 1e6));
}

CLI::Option* add_count(CLI::App& command, const std::string& flag, std::size_t& count, double most,
                       const std::string& help) {
  return command.add_option(flag, count, help)->check(from_to(1, most));
}

void add_log_level(CLI::App& command, net::Log::Level& level) {
  using enum net::Log::Level;
  static const std::map<std::string, net::Log::Level> levels{
      {"debug", debug}, {"info", info}, {"warn", warn}, {"error", error}};
  command
      .add_option_function<std::string>(
          "--log-level", [&level](const std::string& name) { level = levels.at(name); },
          "The least that is logged (default: info)")
      ->check(CLI::IsMember(levels));
}

template <class Arguments>
void add_rules(CLI::App& command, Arguments& arguments, std::size_t& threads) {
  command.add_option("--config", arguments.config, "A TOML file of rules (default: six modes)");
  command
      .add_option("--plugin", arguments.plugins, "A shared library that adds plug-ins to the rules")
      ->allow_extra_args(false);
  add_count(command, "--threads", threads, 256, "Threads for a tick (default: one per core)");
}

void add_simulate(CLI::App& app, SimulateArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("simulate", "Run a ticket file on virtual time, and print a summary");
  CLI::Option* tickets =
      command.add_option("TICKETS", arguments.tickets, "A CSV file with a row for each player");
  command.add_option("--sample", arguments.sample, "Use this many made-up tickets, and no file")
      ->check(CLI::Range(1, 10'000'000))
      ->excludes(tickets);
  add_rules(command, arguments, arguments.threads);
  command.add_option("--events", arguments.events,
                     "Write each ticket's ending here as JSON Lines; - is standard output");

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
    simulate(arguments);
  });
}

void add_selftest(CLI::App& app, std::vector<std::string>& plugins) {
  CLI::App& command = *app.add_subcommand("selftest", "Check that a policy is fit to be used");
  command.add_option("--plugin", plugins, "A shared library with a policy (default: the built-in)");
  command.callback([&plugins] { selftest(plugins); });
}

void add_limits(CLI::App& command, net::Limits& limits) {
  add_count(command, "--max-connections", limits.connections, 65536, "(default: 1024)");
  add_count(command, "--max-tickets", limits.tickets, 3e7, "That wait (default: 10000000)");
  add_count(command, "--max-keys", limits.keys, 1e9, "Idempotency keys (default: 20000000)");
  add_seconds(command, "--key-seconds", limits.key_time, "To remember one (default: 300)");
  add_seconds(command, "--event-seconds", limits.event_time, "To keep an event (default: 300)");
  command
      .add_option_function<std::size_t>(
          "--event-mib", [&limits](std::size_t mib) { limits.event_bytes = mib << 20U; },
          "Of events that are kept (default: 512)")
      ->check(from_to(1, 1e6));
  add_seconds(command, "--hello-seconds", limits.hello_time, "To say hello (default: 5)");
  add_seconds(command, "--stall-seconds", limits.stall_time,
              "To read or acknowledge (default: 10)");
  add_seconds(command, "--drain-seconds", limits.drain_time, "To exit after SIGTERM (default: 10)");
}

void add_game_servers(CLI::App& command, ServeArguments& arguments) {
  net::SpawnSettings& spawn = arguments.settings.spawn;
  command.add_option("--controller", arguments.settings.controller,
                     "HOST:PORT for game servers, on UDP");
  command.add_option("--ports", arguments.ports, "For spawned game servers (default: 7700-7799)");
  add_count(command, "--max-spawned", spawn.most_processes, 65535,
            "Processes at a time (default: 100)");
  command.add_option("--public-address", spawn.public_address,
                     "The host at which others reach this machine");
  command.add_option("--advertise", spawn.advertised_controller, "HOST:PORT that they report to");
  command.footer("A game server's command follows --, as in: muster serve -- ./game --port {port}");
}

void add_storage(CLI::App& command, ServeArguments& arguments) {
  net::StorageSettings& storage = arguments.settings.storage;
  const CLI::Validator is_given{
      [](const std::string& text) { return text.empty() ? "it is empty" : ""; }, ""};
  CLI::Option* const data =
      command.add_option("--data", storage.folder, "Keep everything in this folder")
          ->check(is_given);
  command
      .add_option_function<double>(
          "--history-days",
          [&storage](double days) {
            storage.history_time =
                std::chrono::duration_cast<Duration>(std::chrono::duration<double>{days * 86400});
          },
          "To keep a match in its table (default: 30)")
      ->check(from_to(0, 36500))
      ->needs(data);
  command
      .add_option_function<double>(
          "--log-mib",
          [&storage](double mib) { storage.log_bytes = static_cast<std::size_t>(mib * 1048576); },
          "Of the log, before a snapshot replaces it (default: 256)")
      ->check(from_to(0.001, 1e5));

  CLI::Option* const cluster =
      command
          .add_option("--cluster", storage.cluster,
                      "Keep everything in NATS JetStream: URLs, with commas")
          ->check(is_given)
          ->excludes(data);
  cluster->needs(
      command.add_option("--shard", arguments.shards, "One that this node offers to serve")
          ->allow_extra_args(false)
          ->needs(cluster));
  add_seconds(command, "--lease-seconds", storage.lease_time,
              "Until a silent owner is replaced (default: 5)")
      ->check(from_to(1, 3600))
      ->needs(cluster);
  command.add_option("--nats-creds", storage.nats.credentials_file, "A NATS credentials file")
      ->needs(cluster);
  command.add_option("--nats-ca", storage.nats.ca_file, "Use TLS to NATS, and trust this PEM file")
      ->needs(cluster);
  CLI::Option* const certificate = command
                                       .add_option("--nats-cert", storage.nats.certificate_file,
                                                   "A PEM certificate to show to NATS")
                                       ->needs(cluster);
  certificate->needs(command.add_option("--nats-key", storage.nats.key_file, "Its private key")
                         ->needs(certificate));
}

void add_serve(CLI::App& app, ServeArguments& arguments) {
  CLI::App& command = *app.add_subcommand("serve", "Run the server");
  net::Settings& settings = arguments.settings;
  add_rules(command, arguments, settings.threads);
  command.add_option("--listen", settings.listen,
                     "HOST:PORT for backends (default: 127.0.0.1:7600)");
  command.add_option("--http", settings.http, "HOST:PORT for /metrics, /healthz and /readyz");
  command.add_option("--keys", arguments.keys, "A file with a scope and a key on each line");
  CLI::Option* const certificate =
      command.add_option("--tls-cert", settings.certificate_file, "A PEM certificate chain");
  certificate->needs(
      command.add_option("--tls-key", settings.certificate_key_file, "Its private key")
          ->needs(certificate));
  add_log_level(command, arguments.log_level);
  add_storage(command, arguments);
  add_game_servers(command, arguments);
  add_limits(command, settings.limits);
  command.callback([&arguments] { serve(arguments); });
}

void add_instance(CLI::App& app, InstanceArguments& arguments) {
  CLI::App& command = *app.add_subcommand("instance", "Run an example game server for one match");
  command.add_option("--controller", arguments.controller, "HOST:PORT of the server's UDP socket");
  command.add_option("--listen", arguments.listen, "The host to listen on (default: 127.0.0.1)");
  command.add_option("--port", arguments.port, "The port for players (default: a free one)");
  command.add_option("--address", arguments.address, "Where players reach it (default: 127.0.0.1)");
  command.add_option("--build", arguments.build, "The game's build");
  command.add_option("--datacenter", arguments.datacenter, "Where it runs");
  command.add_option("--mode", arguments.mode, "The one mode that it plays (default: any)");
  add_seconds(command, "--game-seconds", arguments.game_time,
              "End the game so long after the first player joined");
  add_log_level(command, arguments.log_level);
  command.callback([&arguments] { run_instance(arguments); });
}

void add_demo(CLI::App& app, DemoArguments& arguments) {
  CLI::App& command = *app.add_subcommand("demo", "Show the whole system at work, on loopback");
  add_seconds(command, "--game-seconds", arguments.game_time, "The length of a game (default: 8)");
  command.add_flag("--json", arguments.as_json,
                   "Print the totals as JSON, and the story to standard error");
  command.callback([&arguments] { demo(arguments); });
}

CLI::App& add_remote_command(CLI::App& app, const std::string& name, const std::string& help,
                             Remote& remote) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("--server", remote.options.address,
                     "HOST:PORT, or several with commas (default: 127.0.0.1:7600)");
  command.add_option("--shard", remote.options.shard,
                     "In a cluster (default: the first that an address serves)");
  add_seconds(command, "--resume-seconds", remote.resume_time,
              "To find the server again (default: 30 with several addresses)");
  command.add_option("--key-file", remote.key_file,
                     "A file with the access key (default: MUSTER_KEY)");
  command.add_flag("--tls", remote.options.tls, "Use TLS, and trust the system's authorities");
  command.add_option("--ca", remote.options.ca_file, "Use TLS, and trust this PEM file");
  return command;
}

void add_ticket_commands(CLI::App& app, PlayerArguments& arguments) {
  const auto add = [&](const std::string& name, const std::string& help,
                       void (*run)(const PlayerArguments&)) -> CLI::App& {
    CLI::App& command = add_remote_command(app, name, help, arguments.remote);
    command.add_option("--player", arguments.player, "An id, or a name")->required();
    command.callback([&arguments, run] { run(arguments); });
    return command;
  };
  CLI::App& queue = add("enqueue", "Queue one player", enqueue);
  queue.add_option("--mode", arguments.mode, "A mode of the server's rules")->required();
  queue.add_option("--rating", arguments.rating, "(default: that of their profile)")
      ->check(from_to(-limits::rating, limits::rating));
  queue.add_option("--role", arguments.roles, "One that they accept, first choice first");
  queue.add_option("--attribute", arguments.attributes, "NAME=VALUE, such as region=eu");
  queue.add_option("--ping", arguments.pings, "DATACENTER=MILLISECONDS");
  queue.add_flag("--casual", arguments.is_casual, "Not ranked");
  add("cancel", "Cancel a player's ticket", cancel)
      .add_option("--ticket", arguments.ticket, "Only if it has this id")
      ->check(from_to(1, 1e19));
  add("explain", "Say why a player waits", explain);
}

void add_status_and_load(CLI::App& app, LoadArguments& arguments) {
  CLI::App& show = add_remote_command(app, "status", "Show what waits", arguments.remote);
  show.add_flag("--json", arguments.as_json, "As JSON, with all metrics");
  show.callback([&arguments] { status(arguments.remote, arguments.as_json); });

  CLI::App& load =
      add_remote_command(app, "load", "Send many tickets, or act as players", arguments.remote);
  load.add_option("--mode", arguments.mode, "(default: 1v1)");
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
  load.callback([&arguments] {
    if (arguments.tickets + arguments.players == 0)
      throw InputError{"load needs --tickets N or --players N"};
    arguments.players > 0 ? load_players(arguments) : load_tickets(arguments);
  });
}

}  // namespace

bool run_command(int argc, char** argv) {
  CLI::App app{"Muster: a matchmaking engine for games", "muster"};
  app.set_version_flag("--version", "muster " MUSTER_VERSION);
  app.require_subcommand(0, 1);
  DemoArguments demo;
  SimulateArguments simulate;
  ServeArguments serve;
  PlayerArguments player;
  LoadArguments load;
  InstanceArguments instance;
  std::vector<std::string> plugins_to_test;
  add_demo(app, demo);
  add_simulate(app, simulate);
  add_serve(app, serve);
  add_ticket_commands(app, player);
  add_status_and_load(app, load);
  add_instance(app, instance);
  add_selftest(app, plugins_to_test);

  // CLI11 would split a game server's argument that looks like a list, so it never sees those.
  char** const end = argv + argc;
  char** const dashes = argc > 1 && std::string_view{argv[1]} == "serve"
                            ? std::find(argv, end, std::string_view{"--"})
                            : end;
  if (dashes != end) serve.settings.spawn.command.assign(dashes + 1, end);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0;
  }
  if (app.get_subcommands().empty()) throw InputError{"name a command\n\n" + app.help()};
  return true;
}

}  // namespace muster::cli
