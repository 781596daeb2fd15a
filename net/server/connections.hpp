#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "base/channel.hpp"
#include "server/service/session.hpp"
#include "server/service/state.hpp"
#include "server/service/uncommitted_output.hpp"

namespace muster::net {

/// The backends' connections: it feeds their frames to the service, and holds them to their limits.
class Connections {
 public:
  /// `wake` asks for a `turn` soon.
  Connections(State& state, std::function<void()> wake) : state_{state}, wake_{std::move(wake)} {}

  void add(std::unique_ptr<Stream> stream);
  /// Handles the frames that have come. Each connection gets one buffer's worth.
  void serve_all();
  /// Holds what has been written since the last call, and sends what no longer needs holding.
  void transmit_all(Commits commits);
  void cut_the_slow();
  /// The server itself has stood still until now, so nobody has been slow to read.
  void note_stall();
  /// Cuts those whose keys have been withdrawn, and gives the others their present scope.
  void review_keys();
  void end_all(const wire::Outcome& cause);

  [[nodiscard]] bool has_sent_all() const;

 private:
  struct Connection {
    Session session{};
    std::optional<Channel> channel{};
    UncommittedOutput<std::string> held{};
    Time opened_at{};
    bool is_held_back = false;  // Its frames may be waiting, as it ran out of room or time.
    /// Once it has had its last frame. Closing at once could discard that frame at the other end.
    std::optional<Time> closes_at{};
  };

  void serve(Connection& connection);
  void note_ending(Connection& connection);
  /// True if it is over.
  [[nodiscard]] bool transmit(Connection& connection, Commits commits);

  State& state_;
  std::function<void()> wake_;
  std::list<Connection> connections_;
  Time stall_ended_at_{};
};

}  // namespace muster::net
