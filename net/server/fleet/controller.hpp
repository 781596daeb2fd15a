#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "base/datagrams/link.hpp"
#include "base/datagrams/messages.hpp"
#include "base/platform/socket.hpp"
#include "server/fleet/fleet.hpp"
#include "server/fleet/processes.hpp"

namespace muster::net {

/// Stands between the lobby and its game servers: their datagrams, tokens and processes.
class Controller final : public Fleet {
 public:
  /// Throws `std::system_error` if it cannot listen.
  Controller(const Address& address, const Settings& settings, const Log& log, Metrics& metrics);

  void listen(Loop& loop, const Enter& enter) override;
  void begin(State& state) override;
  void end() override;
  void transmit(Commits commits) override;
  /// Tells the lobby of children that have exited, and forgets those who have long been silent.
  void maintain() override;
  /// Forgets the game servers whose keys have been withdrawn.
  void review_keys() override;
  [[nodiscard]] std::string address() const override { return socket_.address().numeric().text(); }
  [[nodiscard]] Processes* processes() override { return &processes_; }

  [[nodiscard]] bool spawn(InstanceId instance, const InstanceSpec& spec) override;
  void reclaim(InstanceId instance) override;
  [[nodiscard]] std::string sign(const TokenClaims& claims) override;
  void send(const InstanceCommand& command) override;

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

  /// Passes on a bounded number of the datagrams that wait. True if there may be more.
  bool receive();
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
