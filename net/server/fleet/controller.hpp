#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "base/datagrams/link.hpp"
#include "base/datagrams/messages.hpp"
#include "base/platform/socket.hpp"
#include "server/fleet/processes.hpp"
#include "server/service/state.hpp"
#include "server/service/uncommitted_output.hpp"

namespace muster::net {

/// Stands between the lobby and its game servers: their datagrams, tokens and processes.
class Controller final : public GameServers {
 public:
  /// Throws `std::system_error` if it cannot listen.
  Controller(const Address& address, const Settings& settings, const Log& log, Metrics& metrics);

  [[nodiscard]] const Socket& socket() const { return socket_; }
  [[nodiscard]] Processes& processes() { return processes_; }

  /// It speaks for `state` from now until `end`, and for nobody in between.
  void begin(State& state);
  void end();

  /// Passes on a bounded number of the datagrams that wait. True if there may be more.
  bool receive();
  /// Holds what has been said since the last call, and sends what no longer needs holding.
  void transmit(Commits commits);
  /// Tells the lobby of children that have exited, and forgets those who have long been silent.
  void maintain();
  /// Forgets the game servers whose keys have been withdrawn.
  void review_keys();

  [[nodiscard]] bool spawn(InstanceId instance, const InstanceSpec& spec) override;
  void reclaim(InstanceId instance) override;
  [[nodiscard]] std::string sign(const TokenClaims& claims) override;
  void send(const InstanceCommand& command, const Matchmaker& names) override;

 private:
  /// Only one who has the secret becomes a peer. They stay for longer than a datagram is valid, so
  /// that none can be replayed.
  struct Peer {
    Link link;
    Address address{};
    Time heard_at{};
    Heartbeat counted{};
    /// How far its clock is ahead of ours. What it is sent has its own time, so that a game
    /// survives a clock that is wrong at either end.
    std::int64_t ahead_ms = 0;

    [[nodiscard]] std::uint64_t clock_ms() const;
  };
  struct MessageHandler;

  [[nodiscard]] std::optional<Drop> take(std::string_view bytes, const Address& from, State& state);
  [[nodiscard]] Peer* peer_for(const Datagram& datagram, Time now);
  [[nodiscard]] std::vector<std::string> secrets_for(InstanceId instance) const;
  void compare_clocks(Peer& peer, const Datagram& datagram);
  void say(Peer& peer, const Address& to, const std::string& message);
  void show_life(Peer& peer, const Address& to);
  void post(Link::Datagrams datagrams, const Address& to);

  using Post = std::vector<std::pair<Address, std::string>>;

  State* state_ = nullptr;
  const Settings& settings_;
  const Log& log_;
  Metrics& metrics_;
  const Socket socket_;
  Post said_;
  UncommittedOutput<Post> held_;
  std::vector<InstanceId> reclaimed_;
  UncommittedOutput<std::vector<InstanceId>> held_reclaims_;
  Processes processes_;
  std::unordered_map<InstanceId, Peer> peers_;
  Time sweep_at_{};
  Time began_at_{};
  Time warn_of_clocks_at_{};
};

}  // namespace muster::net
