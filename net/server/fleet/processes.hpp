#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <sys/types.h>

#include "muster/instances.hpp"
#include "server/config/settings.hpp"
#include "server/telemetry/log.hpp"

namespace muster::net {

/// The game servers that are our children. Each holds its port until it has been reaped.
class Processes {
 public:
  Processes(const SpawnSettings& settings, const Log& log);
  /// Kills and reaps those that are left.
  ~Processes();
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;

  /// `variables` are NAME=VALUE, beside those that it sets itself. False if it cannot, which it
  /// logs.
  [[nodiscard]] bool start(InstanceId instance, std::vector<std::string> variables);
  /// Unless it exits by itself, it gets SIGTERM after `grace`, and then SIGKILL.
  void stop(InstanceId instance, Time now, Duration grace);
  /// Stops all at once, and starts no more.
  void stop_all(Time now);
  /// Forgets them, so that they outlive this.
  void leave_running() { children_.clear(); }
  /// Sends the signals that are due, and returns those that have exited.
  [[nodiscard]] std::vector<InstanceId> reap(Time now);

  [[nodiscard]] std::size_t size() const { return children_.size(); }

 private:
  struct Child {
    pid_t pid = 0;
    std::uint16_t port = 0;
    Time signal_at = Time::max();
    bool has_had_sigterm = false;
  };

  [[nodiscard]] std::optional<std::uint16_t> free_port();
  [[nodiscard]] bool fail(InstanceId instance, std::string_view reason) const;

  const SpawnSettings& settings_;
  const Log& log_;
  std::map<InstanceId, Child> children_;
  std::set<std::uint16_t> taken_ports_;
  std::uint16_t last_port_;
  bool is_stopping_ = false;
};

}  // namespace muster::net
