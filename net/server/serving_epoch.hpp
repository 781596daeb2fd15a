#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "server/api/json_api.hpp"
#include "server/connections.hpp"
#include "server/engine_clock.hpp"
#include "server/http/http_connections.hpp"
#include "server/storage/commit_thread.hpp"

namespace muster::net {

/// A state and the connections that are served from it. Both end together, so nothing that was said
/// of a state which turns out not to be durable ever leaves.
class ServingEpoch {
 public:
  /// Each asks for a `turn`.
  struct Waker {
    std::function<void()> soon;
    std::function<void(Time)> at;
  };

  /// One that keeps nothing.
  ServingEpoch(std::shared_ptr<State> state, const Waker& wake);
  /// One that `commit_thread` commits. The engine's time goes on from where it was stored.
  ServingEpoch(const std::shared_ptr<StateJournal>& journal, CommitThread& commit_thread,
               const Waker& wake);

  /// Sets the state's time. Each callback of the loop that uses the state calls it first.
  void read_clocks();
  /// Serves the connections, hands what has changed to the commit thread, and sends what is
  /// durable.
  void turn();
  /// As `State::tick`.
  [[nodiscard]] bool tick(std::size_t most_tickets);
  /// Whether what the last of those changed is still waiting for a commit to begin.
  [[nodiscard]] bool is_tick_uncommitted() const {
    return commits_begun_ < std::min(commit_of_tick_, commits_.needed);
  }
  void note_committed() { ++commits_.durable; }
  // For the connections of both protocols.
  void add(std::unique_ptr<Stream> stream) { connections_.add(std::move(stream)); }
  void add_to_api(std::unique_ptr<Stream> stream) { api_->connections.add(std::move(stream)); }
  void maintain();
  void review_keys();
  void end_all(const wire::Outcome& cause);
  [[nodiscard]] bool has_sent_all() const;

  /// Stops its time, ends its connections, and commits once more. What it holds stays as it is for
  /// the next owner.
  void hand_over();
  /// Whether all that it has said is durable.
  [[nodiscard]] bool is_committed() const { return commits_.durable == commits_.needed; }

  [[nodiscard]] State& state() { return *state_; }
  [[nodiscard]] Commits commits() const { return commits_; }
  [[nodiscard]] bool is_stored() const { return journal_ != nullptr; }

 private:
  struct Api {
    Api(State& state, const Waker& wake);

    api::JsonApi handler;
    HttpConnections connections;
  };

  void commit_if_due();
  void end_stall();

  const std::shared_ptr<State> state_;
  StateJournal* journal_ = nullptr;
  CommitThread* commit_thread_ = nullptr;
  EngineClock clock_;
  Duration stalled_for_{};            // So far, in a stall that has not ended.
  Time next_grace_at_ = Time::min();  // In the engine's time.
  bool is_handing_over_ = false;
  Connections connections_;
  std::optional<Api> api_;
  Commits commits_;
  std::uint64_t commits_begun_ = 0;
  std::uint64_t commit_of_tick_ = 0;
  Time commit_began_at_{};
};

}  // namespace muster::net
