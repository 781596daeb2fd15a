#include "commands/serve.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <stdexcept>
#include <thread>

#include <absl/strings/str_split.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/numbers.hpp"
#include "files/agones_file.hpp"
#include "files/input_error.hpp"
#include "files/rules_file.hpp"
#include "files/secrets.hpp"
#include "server/fleet/agones/messages.hpp"
#include "server/server.hpp"
#include "traffic/written_columns.hpp"

namespace muster::cli {
namespace {

void read_ports(std::string_view text, net::SpawnSettings& spawn) {
  const std::size_t dash = text.find('-');
  const auto first = net::parse_number<std::uint16_t>(text.substr(0, dash));
  const auto last = net::parse_number<std::uint16_t>(text.substr(dash + 1));
  if (!first || !last || *first == 0 || *first > *last)
    throw InputError{"--ports must be FIRST-LAST, from 1 to 65535, and not " + in_quotes(text)};
  spawn.first_port = *first;
  spawn.last_port = *last;
}

/// Or the mistake would only show when the first match fails.
void require_program(const std::string& name) {
  std::vector<std::string> folders{""};
  if (name.find('/') == std::string::npos)
    folders = absl::StrSplit(variable("PATH").value_or("/bin:/usr/bin"), ':');
  const auto has_it = [&name](const std::filesystem::path& folder) {
    std::error_code ignored;
    return access((folder / name).c_str(), X_OK) == 0 && is_regular_file(folder / name, ignored);
  };
  if (std::ranges::none_of(folders, has_it))
    throw InputError{"the game server " + in_quotes(name) + " is not a program that can be run"};
}

std::vector<net::AgonesFleet> agones_fleets_for(const ServeArguments& arguments) {
  const bool has_agones = !arguments.agones.url.empty() || arguments.agones_file;
  if (has_agones != (arguments.settings.allocator == net::AllocatorKind::agones))
    throw InputError{"--allocator agones goes with --agones-url or --agones-fleets"};
  if (!has_agones) return {};
  return arguments.agones_file ? read_agones_file(*arguments.agones_file, arguments.agones)
                               : std::vector{arguments.agones};
}

net::Settings settings_for(const ServeArguments& arguments) {
  net::Settings settings = arguments.settings;
  settings.keys = load_keys(arguments.keys);
  settings.add_plugins = [&arguments](Rules& rules) { add_plugins(arguments.plugins, rules); };
  read_ports(arguments.ports, settings.spawn);
  if (settings.allocator != net::AllocatorKind::none && !settings.spawn.command.empty())
    throw InputError{"with --allocator, the server spawns no game servers"};
  settings.agones_fleets = agones_fleets_for(arguments);
  if (!settings.spawn.command.empty()) require_program(settings.spawn.command.front());
  if (!settings.spawn.advertised_controller.empty())
    std::ignore = net::HostPort::parse_list(settings.spawn.advertised_controller);
  net::NatsAccess& nats = settings.storage.nats;
  nats.user = variable("MUSTER_NATS_USER").value_or("");
  nats.password = variable("MUSTER_NATS_PASSWORD").value_or("");
  nats.token = variable("MUSTER_NATS_TOKEN").value_or("");
  return settings;
}

net::TicketColumns columns_to_record(const Rules& rules, const ServeArguments& arguments) {
  const Vocabulary vocabulary{{&rules, 1}};
  std::vector<std::string> more = arguments.recorded_attributes;
  std::ranges::copy(vocabulary.rare_attributes(), std::back_inserter(more));
  net::TicketColumns columns = columns_to_write(vocabulary, more);
  columns.has_changes = std::ranges::count(columns.attributes, "changed") == 0;
  return columns;
}

/// Each shard takes the next port of each address, its part of the game servers' ports, and a file
/// of its own to record to.
net::Settings for_shard(net::Settings settings, std::span<const std::string> shards,
                        std::size_t number) {
  if (shards.empty()) return settings;
  if (std::ranges::count(shards, shards[number]) > 1)
    throw InputError{"the shard " + in_quotes(shards[number]) + " is named twice"};
  settings.storage.shard = shards[number];
  if (shards.size() > 1 && !settings.record_file.empty()) {
    std::filesystem::path file = settings.record_file;
    settings.record_file = file.replace_extension(shards[number] + file.extension().string());
  }
  net::SpawnSettings& spawn = settings.spawn;
  for (std::string* text : {&settings.listen, &settings.api, &settings.http, &settings.controller,
                            &spawn.advertised_controller}) {
    if (text->empty()) continue;
    for (net::HostPort where : net::HostPort::parse_list(std::exchange(*text, {}))) {
      if (where.port + number > 65535)
        throw InputError{"there is no port for each shard after " + where.text()};
      if (where.port != 0) where.port = static_cast<std::uint16_t>(where.port + number);
      if (!text->empty()) *text += ',';
      *text += where.text();
    }
  }
  const std::size_t ports = (spawn.last_port - spawn.first_port + 1U) / shards.size();
  if (ports == 0) throw InputError{"--ports needs one for each shard"};
  spawn.first_port = static_cast<std::uint16_t>(spawn.first_port + number * ports);
  spawn.last_port = static_cast<std::uint16_t>(spawn.first_port + ports - 1);
  return settings;
}

/// The usual soft limit of 1,024 descriptors is below the usual limit of connections.
void allow_descriptors(std::size_t connections) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::clamp<rlim_t>(connections + 512, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

void log_doubts(const Rules& rules, const net::Settings& settings, const net::Log& log) {
  std::vector<std::string> doubts = doubts_about(rules);
  std::ranges::move(net::agones::doubts_about(settings.agones_fleets, rules),
                    std::back_inserter(doubts));
  if (rules.warm_pool.enabled && settings.allocator != net::AllocatorKind::none)
    doubts.emplace_back("warm_pool does nothing with --allocator");
  for (const std::string& doubt : doubts) log.warn("rules_doubtful", {{"reason", doubt}});
}

void reload(const ServeArguments& arguments, const net::Settings& at_start, net::Server& server,
            const net::Log& log) {
  const auto attempt = [&log](std::string_view what, const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      log.error("reload_failed", {{"what", what}, {"reason", error.what()}});
    }
  };
  attempt("rules", [&] {
    RulesFile file = load_rules_file(arguments.config, arguments.plugins);
    log_doubts(file.rules, at_start, log);
    if (!at_start.record_file.empty() &&
        columns_to_record(file.rules, arguments) != at_start.recorded_columns)
      log.warn("record_incomplete",
               {{"reason", "until a restart, it keeps the columns of the first rules"}});
    server.replace_rules(std::move(file.rules), std::move(file.text));
  });
  if (arguments.keys) attempt("keys", [&] { server.replace_keys(load_keys(arguments.keys)); });
  attempt("certificate", [&] { server.reload_certificate(); });
  log.info("reloaded");
}

/// Each on a thread of its own. If one fails, the others drain.
void run_all(std::deque<net::Server>& servers, net::Loop& signals,
             const std::function<void()>& drain) {
  std::size_t running = servers.size();
  std::exception_ptr first_fault;
  std::vector<std::jthread> threads;
  threads.reserve(servers.size());
  for (net::Server& server : servers) {
    threads.emplace_back([&] {
      std::exception_ptr fault;
      try {
        server.run();
      } catch (...) {
        fault = std::current_exception();
      }
      signals.post([&, fault] {
        if (fault && !first_fault) first_fault = fault;
        --running == 0 ? signals.stop() : drain();
      });
    });
  }
  signals.run();
  threads.clear();
  if (first_fault) std::rethrow_exception(first_fault);
}

}  // namespace

void serve(const ServeArguments& arguments) try {
  const RulesFile file = load_rules_file(arguments.config, arguments.plugins);
  net::Settings settings = settings_for(arguments);
  settings.rules_text = file.text;
  settings.recorded_columns = columns_to_record(file.rules, arguments);
  const std::size_t shards = std::max<std::size_t>(arguments.shards.size(), 1);
  allow_descriptors((settings.limits.connections + settings.limits.api_connections + 512) * shards);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // Such a write fails, like any other.
  const net::Log log{arguments.log_level};
  log_doubts(file.rules, settings, log);
  std::deque<net::Server> servers;
  while (servers.size() < shards)
    servers.emplace_back(file.rules, for_shard(settings, arguments.shards, servers.size()), log);
  for (net::Server& server : servers) {
    for (const net::Server& sibling : servers) server.introduce(sibling);
  }

  bool is_draining = false;
  const auto drain = [&] {
    if (std::exchange(is_draining, true)) return;
    // The last resort, should nobody read the log.
    alarm(static_cast<unsigned>(
        std::chrono::ceil<std::chrono::seconds>(settings.limits.drain_time).count() + 5));
    for (net::Server& server : servers) server.loop().post([&server] { server.drain(); });
  };
  net::Loop signals;
  signals.on_signals({SIGHUP, SIGINT, SIGTERM}, [&](int signal) {
    if (signal != SIGHUP || is_draining) return drain();
    for (net::Server& server : servers)
      server.loop().post([&] { reload(arguments, settings, server, log); });
  });
  run_all(servers, signals, drain);
} catch (const net::UnknownHost& fault) {
  throw std::runtime_error{fault.what()};  // Unlike after bad options, a supervisor tries again.
}

}  // namespace muster::cli
