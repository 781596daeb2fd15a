#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <string>

#include "base/address.hpp"
#include "base/platform/clocks.hpp"
#include "server/telemetry/metrics.hpp"

namespace muster::net {

/// The server's loop writes it, and any thread reads it.
struct Health {
  std::atomic<Time> turned_at = steady_now();
  std::atomic<bool> is_serving = false;
  std::atomic<bool> is_draining = false;
};

/// For one of the dashboard's three paths.
struct PageRequest {
  std::string path;
  std::string player;
  std::string key;
  bool is_local = false;  ///< The socket is on loopback, and so is the host that the browser named.
};

struct PageReply {
  int status = 200;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
};

/// Serves /metrics, /healthz, /readyz and the dashboard, on threads of its own.
class HttpServer {
 public:
  struct Sources {
    const Metrics& metrics;
    const Health& health;
    /// Any of its threads calls it, and waits for up to 2 s.
    std::function<std::future<PageReply>(PageRequest)> dashboard;
  };
  /// Empty for plain HTTP. The files are read for each connection, so they can be replaced.
  struct Certificate {
    std::string file{};
    std::string key_file{};
  };

  /// Throws `std::system_error` if it cannot listen.
  HttpServer(const Address& address, Certificate certificate, Sources sources);
  ~HttpServer();

  [[nodiscard]] const HostPort& address() const { return address_; }

 private:
  struct Parts;
  HostPort address_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::net
