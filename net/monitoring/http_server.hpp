#pragma once

#include <atomic>
#include <memory>

#include "monitoring/metrics.hpp"
#include "system/address.hpp"
#include "system/clocks.hpp"

namespace muster::net {

/// The server's loop writes it, and any thread reads it.
struct Health {
  std::atomic<Time> turned_at = steady_now();
  std::atomic<bool> is_serving = false;
  std::atomic<bool> is_draining = false;
};

/// Serves /metrics, /healthz and /readyz, on threads of its own.
class HttpServer {
 public:
  /// Throws `std::system_error` if it cannot listen.
  HttpServer(const Address& address, const Metrics& metrics, const Health& health);
  ~HttpServer();

  [[nodiscard]] const HostPort& address() const { return address_; }

 private:
  struct Parts;
  HostPort address_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::net
