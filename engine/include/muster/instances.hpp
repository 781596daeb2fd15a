#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/ratings.hpp"
#include "muster/types.hpp"

namespace muster {

// What a lobby and its game servers tell each other. Any message may be lost, repeated or
// overtaken. An instance plays one match in its life.

/// The lobby numbers those that it spawns from 1. One that something else started picks an id with
/// `self_started` set, which it has never used before.
enum class InstanceId : std::uint64_t {};
inline constexpr std::uint64_t self_started = std::uint64_t{1} << 63U;

struct InstanceSpec {
  std::string build{};
  std::string datacenter{};
  std::string mode{};  ///< Empty in one that can play any.

  // NOLINTNEXTLINE(modernize-use-nullptr): a false report on every defaulted <=>.
  auto operator<=>(const InstanceSpec&) const = default;
};

/// Where players reach an instance.
struct Endpoint {
  std::string address{};
  std::uint16_t port = 0;

  bool operator==(const Endpoint&) const = default;
};

enum class EndReason : std::uint8_t {
  completed,
  surrender,
  aborted,
  abandoned,
  timed_out,
  instance_lost
};

/// From an instance. It repeats each until it has had its effect: `ready` until a command comes,
/// one about a player for as long as it holds, and `game_ended` until `shut_down`.
struct InstanceReport {
  enum class Kind : std::uint8_t {
    registered,
    ready,
    heartbeat,
    ack,
    player_joined,
    player_left,
    player_eliminated,
    game_ended,
    stopped  ///< It is gone. Its spawner may say so too, which spares the wait for its silence.
  };

  Kind kind = Kind::heartbeat;
  InstanceId instance{};
  /// For `registered` and `ready`. Each text has at most 255 bytes.
  InstanceSpec spec{};
  Endpoint endpoint{};
  /// For `ack`, that of the command. For those about a player and `game_ended`, one that rises
  /// with each such event in the instance, from 1.
  std::uint64_t number = 0;
  PlayerId player{};
  /// For `game_ended`.
  EndReason reason = EndReason::completed;
  GameResult result{};
};

struct RosterSeat {
  std::optional<PlayerId> player{};  ///< Absent for a bot of the match's own.
  std::size_t team = 0;
  double rating = 0;
  std::optional<RoleId> role{};
  bool is_played_by_bot = false;
  TraceId trace{};
  std::string payload{};
  std::string ticket_payload{};
  std::string traceparent{};
};

/// To an instance. The lobby repeats it until its `ack`. The instance acknowledges every copy, and
/// obeys none whose number is below one that it has seen.
struct InstanceCommand {
  enum class Kind : std::uint8_t { set_match, set_players, shut_down };

  Kind kind = Kind::shut_down;
  InstanceId instance{};
  std::uint64_t number = 0;
  MatchId match{};
  // For `set_match`.
  std::string mode{};
  bool ranked = true;
  std::size_t teams = 0;
  /// For `set_players`: all who have a seat now.
  std::vector<RosterSeat> roster{};
};

/// Starts and stops game servers. Neither method may throw, or call the lobby.
class Spawner {
 public:
  virtual ~Spawner() = default;

  /// Begins to start one, which will report itself as `instance`. False if it cannot.
  [[nodiscard]] virtual bool spawn(InstanceId instance, const InstanceSpec& spec) = 0;
  /// Called once for each that was spawned, when the lobby is done with it. It may still be
  /// starting, or be dead already.
  virtual void reclaim(InstanceId instance) = 0;
  /// True if its instances come from an allocator, and neither report nor get commands. Each
  /// `spawn` is then followed by `on_instance_requested`. It must never change.
  [[nodiscard]] virtual bool allocates() const { return false; }
};

struct TokenClaims {
  PlayerId player{};
  MatchId match{};
  InstanceId instance{};
  Time expires{};
};

/// Makes the join tokens that an instance checks. It must not throw, or call the lobby.
class TokenSigner {
 public:
  virtual ~TokenSigner() = default;

  [[nodiscard]] virtual std::string sign(const TokenClaims& claims) = 0;
};

}  // namespace muster
