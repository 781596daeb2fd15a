#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "base/platform/loop.hpp"
#include "server/http/exchange.hpp"
#include "server/service/uncommitted_output.hpp"
#include "server/telemetry/metrics.hpp"

namespace muster::net {

/// The connections of one HTTP socket. A turn looks only at those on which something has happened,
/// so idle ones cost nothing.
class HttpConnections {
 public:
  struct Limits {
    std::size_t connections = 0;
    std::size_t body_bytes = 0;
    Duration head_time{};   ///< From a request's first byte, or from connecting.
    Duration stall_time{};  ///< To send a body, or to read any of a response.
  };

  /// `wake` asks for a turn soon: `serve_all`, and then `transmit_all`. Responses are counted in
  /// `responses`, unless that is null.
  HttpConnections(HttpHandler& handler, const Limits& limits, std::function<void()> wake,
                  const Metrics::By<std::size_t>* responses = nullptr);
  ~HttpConnections();

  /// At the limit, it takes the place of the one that has waited longest for a request.
  void add(std::unique_ptr<Stream> stream);
  void serve_all();
  /// Holds what has been written since the last call, and sends what no longer needs holding.
  void transmit_all(Commits commits);
  void cut_the_slow();

  [[nodiscard]] bool has_sent_all() const;
  [[nodiscard]] std::size_t size() const;

 private:
  class Connection;

  void queue_to_serve(Connection& connection);
  void queue_to_transmit(Connection& connection);
  void close(Connection& connection);

  HttpHandler& handler_;
  const Limits limits_;
  const std::function<void()> wake_;
  const Metrics::By<std::size_t>* const responses_;
  std::list<Connection> connections_;
  std::deque<Connection*> to_serve_;
  std::vector<Connection*> to_transmit_;
  absl::flat_hash_set<Connection*> holding_;  // Output that waits for a commit.
  std::uint64_t durable_ = 0;
};

}  // namespace muster::net
