#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "muster/instances.hpp"
#include "muster/wire/commands.hpp"
#include "muster/wire/result.hpp"

namespace muster {

struct GameServerOptions {
  std::string controller{};        ///< HOST:PORT, or with commas that of each node of a shard.
  Endpoint endpoint{"127.0.0.1"};  ///< Where players reach this server.
  InstanceSpec spec{};

  /// For one that Muster did not spawn: a game-server key, if Muster has any.
  std::string key{};

  // For one that it did.
  std::optional<InstanceId> instance{};
  std::string secret{};
  std::uint64_t epoch = 0;

  /// From the `MUSTER_` variables of docs/game-servers.md. Throws `std::invalid_argument` if one is
  /// not a number and should be.
  [[nodiscard]] static GameServerOptions from_environment();
};

/// A game server's side of the instance protocol, for one match. One thread at a time. It starts
/// none, so call `poll` at least once a second.
class GameServer {
 public:
  /// Throws `std::invalid_argument` for options that cannot work, and `std::system_error` if it
  /// gets no socket.
  explicit GameServer(const GameServerOptions& options);
  /// Tells Muster that it has stopped.
  ~GameServer();
  GameServer(const GameServer&) = delete;
  GameServer& operator=(const GameServer&) = delete;

  /// Says that it can take a match.
  void ready();
  /// Sends what is due, and handles what has come. It waits up to `wait` for a datagram.
  void poll(Duration wait = {});
  /// For the host's own loop: `poll` has work when this is readable. Repeats and heartbeats fall
  /// due without that, so poll by the clock too.
  [[nodiscard]] int descriptor() const;

  [[nodiscard]] InstanceId id() const;
  [[nodiscard]] const std::optional<wire::SetMatch>& match() const;
  /// All who have a seat. Its `number` rises when a `poll` replaces it.
  [[nodiscard]] const wire::RegisterPlayers& roster() const;

  /// Checks a join token, and reports that its player has joined.
  Result<wire::RosterSeat> admit(std::string_view token);
  // Both do nothing for a player who is not in the game.
  void player_left(PlayerId player);
  void player_eliminated(PlayerId player);
  /// Only the first call counts. Go on polling until `is_finished`. Throws `std::length_error` for
  /// a result of over 2 MiB.
  void end_game(const wire::Result& result, EndReason reason = EndReason::completed);

  /// Muster has told it to shut down, or has not done so within 30 s of `end_game`.
  [[nodiscard]] bool is_finished() const;
  /// Since Muster was last heard from. It answers about once a second.
  [[nodiscard]] Duration silence() const;

 private:
  class Agent;
  std::unique_ptr<Agent> agent_;
};

}  // namespace muster
