#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/platform/loop.hpp"
#include "muster/rules.hpp"
#include "server/config/settings.hpp"
#include "server/telemetry/log.hpp"

namespace muster::net {

/// `muster serve`, for one shard. One thread runs its loop, which owns the hub. Other threads
/// `post` to that.
class Server {
 public:
  /// Listens. Throws `std::invalid_argument` for settings that cannot work, and `std::system_error`
  /// for an address that cannot be had.
  Server(const Rules& rules, Settings settings, const Log& log);
  ~Server();

  /// As HOST:PORT. Any thread.
  [[nodiscard]] const std::string& address() const;
  [[nodiscard]] const std::string& controller_address() const;
  [[nodiscard]] const std::string& api_address() const;
  [[nodiscard]] Loop& loop();

  /// Before either runs: clients who ask for the sibling's shard are sent there.
  void introduce(const Server& sibling);

  /// Until it has drained. Throws `std::runtime_error` if its store cannot be used.
  void run();
  void drain();

  // Each throws `std::invalid_argument` if it cannot, and then changes nothing.
  void replace_rules(Rules rules, std::string text);
  void replace_keys(AccessKeys keys);
  void reload_certificate();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::net
