#pragma once

#include <map>
#include <random>
#include <set>
#include <vector>

#include "muster/lobby.hpp"

namespace muster::test {

/// Game servers that keep to the protocol, behind a network that may not. They fail the test when a
/// lobby does something that it must not.
class GameServers : public Spawner {
 public:
  explicit GameServers(std::mt19937_64& random) : random_{random} {}

  bool spawn(InstanceId instance, const InstanceSpec& spec) override;
  void reclaim(InstanceId instance) override;
  void send(const InstanceCommand& command) { post(commands_, command); }
  /// Runs every server for a moment, and delivers the messages that are due.
  void step(Time now, Lobby& lobby);

  /// A player connects or disconnects, if their server is there and knows them.
  void connect(InstanceId instance, PlayerId player, bool is_there);
  void eliminate(InstanceId instance, PlayerId player);
  [[nodiscard]] bool has_registered(InstanceId instance, PlayerId player) const;

  [[nodiscard]] std::size_t unreclaimed() const { return unreclaimed_.size(); }
  [[nodiscard]] std::size_t with_a_match() const;
  [[nodiscard]] std::size_t running() const { return servers_.size(); }

  /// While set, messages are lost, repeated and delayed, and servers die, stall or start by
  /// themselves.
  bool is_faulty = true;
  bool can_spawn = true;
  std::map<std::string, std::string> builds;  ///< By mode.

 private:
  struct Server {
    InstanceSpec spec;
    Time ready_at{};
    std::optional<MatchId> match{};
    std::size_t teams = 0;
    std::uint64_t last_command = 0;
    std::uint64_t last_event = 0;
    Time ends_at = Time::max();
    std::optional<GameResult> result{};
    std::set<PlayerId> roster{};
    std::map<PlayerId, InstanceReport> presence{};
  };

  [[nodiscard]] bool by_fault(unsigned one_in) { return is_faulty && random_() % one_in == 0; }
  template <class Message>
  void post(std::multimap<Time, Message>& wire, const Message& message) {
    for (int copies = by_fault(8) ? 2 : 1; copies > 0; --copies) {
      if (!by_fault(5))
        wire.emplace(now_ + std::chrono::milliseconds{by_fault(4) ? random_() % 8000 : 0}, message);
    }
  }
  void obey(const InstanceCommand& command);
  void speak(InstanceId id, Server& server);

  std::mt19937_64& random_;
  Time now_;
  std::map<InstanceId, Server> servers_;
  std::set<InstanceId> unreclaimed_;
  std::map<InstanceId, std::set<PlayerId>> ever_registered_;
  std::uint64_t last_self_started_ = self_started;
  std::multimap<Time, InstanceCommand> commands_;
  std::multimap<Time, InstanceReport> reports_;
};

}  // namespace muster::test
