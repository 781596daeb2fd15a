#pragma once

#include <functional>

#include "base/platform/loop.hpp"
#include "server/service/state.hpp"
#include "server/service/uncommitted_output.hpp"

namespace muster::net {

class Processes;

/// Where a lobby's game servers come from: the UDP controller with its processes, or an allocator.
/// The lobby decides when to back off and pause, so all of them do that alike.
class Fleet : public GameServers {
 public:
  /// Runs a step on the present state, and then asks for a turn. It may leave the step out.
  using Enter = std::function<void(const std::function<void()>& step)>;

  /// Once, before the loop runs.
  virtual void listen(Loop& /*loop*/, const Enter& /*enter*/) {}
  /// It speaks for `state` from now until `end`, and for nobody in between.
  virtual void begin(State& state) = 0;
  virtual void end() = 0;
  /// After each turn: holds what has been said in it, and sends what no longer needs holding.
  virtual void transmit(Commits /*commits*/) {}
  /// Many times a second.
  virtual void maintain() {}
  virtual void review_keys() {}

  /// HOST:PORT of its UDP socket, if it has one.
  [[nodiscard]] virtual std::string address() const { return {}; }
  /// Null if it starts none.
  [[nodiscard]] virtual Processes* processes() { return nullptr; }
};

}  // namespace muster::net
