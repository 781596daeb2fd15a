#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "muster/rules.hpp"
#include "server/config/access_keys.hpp"
#include "server/config/ticket_columns.hpp"

namespace muster::net {

/// docs/server.md describes each.
struct Limits {
  std::size_t connections = 1024;
  Duration hello_time = std::chrono::seconds{5};
  Duration stall_time = std::chrono::seconds{10};
  std::size_t tickets = 10'000'000;
  Duration key_time = std::chrono::minutes{5};
  std::size_t keys = 20'000'000;
  Duration event_time = std::chrono::minutes{5};
  std::size_t event_bytes = std::size_t{512} << 20U;
  Duration drain_time = std::chrono::seconds{10};
  std::size_t api_connections = 4096;
  std::size_t text_ids = 30'000'000;
};

/// docs/game-servers.md describes each.
struct SpawnSettings {
  std::vector<std::string> command{};  ///< With none, nothing is spawned.
  std::uint16_t first_port = 7700;
  std::uint16_t last_port = 7799;
  std::size_t most_processes = 100;
  std::string public_address = "127.0.0.1";
  std::string advertised_controller{};
};

/// docs/storage.md describes each.
struct NatsAccess {
  std::string user{};
  std::string password{};
  std::string token{};
  std::string credentials_file{};
  std::string ca_file{};
  std::string certificate_file{};
  std::string key_file{};
};

/// It has a folder, or a cluster and a shard, or neither. docs/storage.md describes each.
struct StorageSettings {
  std::string folder{};
  Duration history_time = std::chrono::days{30};
  std::string cluster{};
  std::string shard{};
  Duration lease_time = std::chrono::seconds{5};
  NatsAccess nats{};
  std::size_t log_bytes = std::size_t{256} << 20U;
  std::string mark_folder{};
  std::uint64_t accepted_loss = 0;
  std::size_t history_bytes = std::size_t{256} << 20U;  ///< Without a folder.
};

/// Which matches go to which of Agones's game servers. docs/allocators.md describes each.
struct AgonesFleet {
  // Those that are set must be the match's.
  std::optional<std::string> mode{};
  std::optional<std::string> build{};
  std::optional<std::string> datacenter{};

  std::string url{};
  std::string name_space = "default";
  std::map<std::string, std::string> labels{{"agones.dev/fleet", "{mode}"}};
  std::string port_name{};
  std::string ca_file{};
  std::string certificate_file{};
  std::string key_file{};
  std::string server_name{};
};

enum class AllocatorKind : std::uint8_t { none, backend, agones };

struct Settings {
  std::string listen = "127.0.0.1:7600";
  std::string http{};
  bool http_has_tls = false;
  std::string controller{};
  std::string certificate_file{};
  std::string certificate_key_file{};
  AccessKeys keys{};
  SpawnSettings spawn{};
  Limits limits{};
  StorageSettings storage{};
  std::map<std::string, std::string> other_shards{};  ///< Where this process serves each.
  std::string rules_text{};                           ///< Empty for the default rules.
  std::size_t threads = 0;
  std::string record_file{};
  TicketColumns recorded_columns{};
  /// Adds plug-ins to rules that an administrator has sent.
  std::function<void(Rules&)> add_plugins{};
  std::string api{};
  AllocatorKind allocator = AllocatorKind::none;
  std::vector<AgonesFleet> agones_fleets{};         ///< The first that fits a match is asked.
  Duration agones_time = std::chrono::seconds{10};  ///< For one request.

  [[nodiscard]] bool runs_games() const {
    return !controller.empty() || !spawn.command.empty() || allocator != AllocatorKind::none;
  }
};

}  // namespace muster::net
