#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "monitoring/log.hpp"
#include "muster/rules.hpp"
#include "server/settings.hpp"
#include "transport/loop.hpp"

namespace muster::net {

/// All of `muster serve`. One thread runs its loop, which owns the hub. Other threads `post` to
/// that.
class Server {
 public:
  /// Listens. Throws `std::invalid_argument` for settings that cannot work, and `std::system_error`
  /// for an address that cannot be had.
  Server(const Rules& rules, Settings settings, const Log& log);
  ~Server();

  /// As HOST:PORT. Any thread.
  [[nodiscard]] const std::string& address() const;
  [[nodiscard]] const std::string& controller_address() const;
  [[nodiscard]] Loop& loop();

  /// Until it has drained.
  void run();
  void drain();

  // Each throws `std::invalid_argument` if it cannot, and then changes nothing.
  void replace_rules(Rules rules);
  void replace_keys(AccessKeys keys);
  void reload_certificate();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::net
