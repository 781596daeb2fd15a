#pragma once

#include <exception>
#include <future>
#include <string>
#include <utility>

#include "server/server.hpp"

namespace muster::net {

/// A server on a thread of its own and a free port of loopback.
class BackgroundServer {
 public:
  BackgroundServer(const Rules& rules, Settings settings)
      : server_{rules, on_a_free_port(std::move(settings)), log_},
        running_{std::async(std::launch::async, [this] { server_.run(); })} {}

  /// Waits until it has drained.
  ~BackgroundServer() {
    server_.loop().post([this] { server_.drain(); });
    running_.wait();
  }

  [[nodiscard]] const std::string& address() const { return server_.address(); }
  [[nodiscard]] const std::string& api_address() const { return server_.api_address(); }
  [[nodiscard]] const std::string& controller_address() const {
    return server_.controller_address();
  }

 private:
  static Settings on_a_free_port(Settings settings) {
    settings.listen = "127.0.0.1:0";
    return settings;
  }

  Log log_{Log::Level::error};
  Server server_;
  std::future<void> running_;
};

}  // namespace muster::net
