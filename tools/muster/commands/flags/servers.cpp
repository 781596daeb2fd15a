// The commands that run a server.

#include "commands/demo.hpp"
#include "commands/flags/options.hpp"
#include "commands/instance.hpp"
#include "commands/serve.hpp"

namespace muster::cli {
namespace {

void add_limits(CLI::App& command, net::Limits& limits) {
  add_count(command, "--max-connections", limits.connections, 65536, "(default: 1024)");
  add_count(command, "--max-api-connections", limits.api_connections, 65536, "(default: 4096)");
  add_count(command, "--max-text-ids", limits.text_ids, 1e9,
            "Players' ids that are not numbers (default: 30000000)");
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

void add_allocators(CLI::App& command, ServeArguments& arguments) {
  CLI::Option* const allocator = command
                                     .add_option_function<std::string>(
                                         "--allocator",
                                         [&settings = arguments.settings](const std::string& name) {
                                           settings.allocator = name == "agones"
                                                                    ? net::AllocatorKind::agones
                                                                    : net::AllocatorKind::backend;
                                         },
                                         "Run the lobby, and ask this for game servers")
                                     ->check(CLI::IsMember({"backend", "agones"}))
                                     ->excludes("--controller");
  net::AgonesFleet& agones = arguments.agones;
  const auto add = [&](const char* flag, auto& value, const char* help) {
    command.add_option(flag, value, help)->needs(allocator);
  };
  add("--agones-url", agones.url, "Of Agones's allocator service");
  add("--agones-namespace", agones.name_space, "Of its fleets (default: default)");
  add("--agones-ca", agones.ca_file, "Trust this PEM file for it");
  add("--agones-cert", agones.certificate_file, "A PEM certificate to show to it");
  add("--agones-key", agones.key_file, "That certificate's private key");
  add("--agones-server-name", agones.server_name, "The name in its certificate, if not the URL's");
  add("--agones-fleets", arguments.agones_file, "A file that maps matches to its fleets");
  add_seconds(command, "--agones-seconds", arguments.settings.agones_time,
              "For its answer (default: 10)")
      ->needs(allocator);
}

void add_storage(CLI::App& command, ServeArguments& arguments) {
  net::StorageSettings& storage = arguments.settings.storage;
  CLI::Option* const data =
      command.add_option("--data", storage.folder, "Keep everything in this folder")
          ->check(is_given());
  command
      .add_option_function<double>(
          "--history-days",
          [&storage](double days) {
            storage.history_time =
                std::chrono::duration_cast<Duration>(std::chrono::duration<double>{days * 86400});
          },
          "To keep a past match (default: 30)")
      ->check(from_to(0, 36500));
  command
      .add_option_function<double>(
          "--history-mib",
          [&storage](double mib) {
            storage.history_bytes = static_cast<std::size_t>(mib * 1048576);
          },
          "Of past matches, where there is no folder for them (default: 256)")
      ->check(from_to(0.001, 1e5))
      ->excludes(data);
  command
      .add_option_function<double>(
          "--log-mib",
          [&storage](double mib) { storage.log_bytes = static_cast<std::size_t>(mib * 1048576); },
          "Of the log, before a snapshot replaces it (default: 256)")
      ->check(from_to(0.001, 1e5));
  command.add_option("--accept-loss", storage.accepted_loss,
                     "Serve from a log that lacks batches up to this one, which its refusal names");

  CLI::Option* const cluster =
      command
          .add_option("--cluster", storage.cluster,
                      "Keep everything in NATS JetStream: URLs, with commas")
          ->check(is_given())
          ->excludes(data);
  cluster->needs(
      command.add_option("--shard", arguments.shards, "One that this node offers to serve")
          ->allow_extra_args(false)
          ->needs(cluster));
  add_seconds(command, "--lease-seconds", storage.lease_time,
              "Until a silent owner is replaced (default: 5)")
      ->check(from_to(1, 3600))
      ->needs(cluster);
  command
      .add_option("--marks", storage.mark_folder,
                  "Remember in this folder how long each shard's log has been")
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

void add_monitoring(CLI::App& command, ServeArguments& arguments, CLI::Option* certificate) {
  net::Settings& settings = arguments.settings;
  CLI::Option* const http = command.add_option(
      "--http", settings.http, "HOST:PORT for the dashboard, /metrics, /healthz and /readyz");
  command.add_flag("--http-tls", settings.http_has_tls, "Serve those with TLS too")
      ->needs(http, certificate);
  CLI::Option* const record =
      command.add_option("--record", settings.record_file, "Add the traffic to this ticket file")
          ->check(is_given());
  command
      .add_option("--record-attribute", arguments.recorded_attributes,
                  "One to record although no rule uses it")
      ->allow_extra_args(false)
      ->needs(record);
  add_log_level(command, arguments.log_level);
}

void add_serve(CLI::App& app, std::vector<std::string> game_server) {
  CLI::App& command = *app.add_subcommand("serve", "Run the server");
  ServeArguments& arguments = arguments_in(command, serve);
  arguments.settings.spawn.command = std::move(game_server);
  net::Settings& settings = arguments.settings;
  add_config(command, arguments.config);
  add_plugin(command, arguments.plugins);
  add_threads(command, settings.threads);
  command.add_option("--listen", settings.listen,
                     "HOST:PORT for backends (default: 127.0.0.1:7600)");
  command.add_option("--api", settings.api, "HOST:PORT for the JSON API")->check(is_given());
  command.add_option("--keys", arguments.keys, "A file with a scope and a key on each line");
  CLI::Option* const certificate =
      command.add_option("--tls-cert", settings.certificate_file, "A PEM certificate chain");
  certificate->needs(
      command.add_option("--tls-key", settings.certificate_key_file, "Its private key")
          ->needs(certificate));
  add_monitoring(command, arguments, certificate);
  add_storage(command, arguments);
  add_game_servers(command, arguments);
  add_allocators(command, arguments);
  add_limits(command, settings.limits);
}

void add_instance(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("instance", "Run an example game server for one match");
  InstanceArguments& arguments = arguments_in(command, run_instance);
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
}

void add_demo(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("demo", "Show the whole system at work, on loopback");
  DemoArguments& arguments = arguments_in(command, demo);
  add_seconds(command, "--game-seconds", arguments.game_time, "The length of a game (default: 8)");
  command.add_flag("--json", arguments.as_json,
                   "Print the totals as JSON, and the story to standard error");
}

}  // namespace

void add_server_commands(CLI::App& app, std::vector<std::string> game_server) {
  add_demo(app);
  add_serve(app, std::move(game_server));
  add_instance(app);
}

}  // namespace muster::cli
