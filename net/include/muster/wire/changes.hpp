#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/wire/questions.hpp"

/// Requests that change something, each with an idempotency key: see docs/protocol-groups.md.
namespace muster::wire {

struct PartyAction {
  static constexpr std::uint16_t type = 32;
  using Reply = Outcome;

  enum class Action : std::uint8_t {
    create,
    join,
    leave,
    disconnect,
    ready,
    unready,
    update,
    accept,
    decline,
    invite,
    kick,
    transfer_lead,
    set_wish,
    start_matching,
    stop_matching,
    rematch,
    return_from_match
  };

  Key key{};
  Action action{};
  Player player{};
  PartyId party{};
  PlayerId other{};
  Wish wish{};

  MUSTER_FIELDS(key, action, player, party, other, wish);
};

struct Answer {
  static constexpr std::uint16_t type = 33;
  using Reply = Outcome;

  enum class Action : std::uint8_t { accept, decline, leave };

  Key key{};
  Action action{};
  PlayerId player{};
  MatchId match{};
  bool checks_match = false;  ///< Without it, `leave` is for whichever match has the player.

  MUSTER_FIELDS(key, action, player, match, checks_match);
};

struct EndGame {
  static constexpr std::uint16_t type = 34;
  using Reply = Outcome;

  Key key{};
  MatchId match{};
  EndReason reason{};
  Result result{};

  MUSTER_FIELDS(key, match, reason, result);
};

struct Penalise {
  static constexpr std::uint16_t type = 35;
  using Reply = Outcome;

  Key key{};
  PlayerId player{};

  MUSTER_FIELDS(key, player);
};

struct OfferedTeam {
  std::vector<Ticket> parties{};
  std::uint32_t open_seats = 0;

  MUSTER_FIELDS(parties, open_seats);
};

struct Offer {
  static constexpr std::uint16_t type = 36;
  using Reply = Outcome;

  Key key{};
  MatchId match{};
  std::uint64_t revision = 0;
  std::vector<OfferedTeam> teams{};
  std::string datacenter{};
  std::uint32_t lifetime_ms = 0;

  MUSTER_FIELDS(key, match, revision, teams, datacenter, lifetime_ms);
};

struct RatedPlayer {
  PlayerId id{};
  double rating = 0;
  bool has_left = false;
  std::string role{};

  MUSTER_FIELDS(id, rating, has_left, role);
};

struct RatedTeam {
  std::vector<RatedPlayer> players{};
  std::vector<double> bots{};
  std::optional<std::uint32_t> faction{};

  MUSTER_FIELDS(players, bots, faction);
};

struct RecordGame {
  static constexpr std::uint16_t type = 37;
  using Reply = Outcome;

  Key key{};
  MatchId match{};
  std::string mode{};
  std::vector<RatedTeam> teams{};
  Result result{};
  bool is_casual = false;

  MUSTER_FIELDS(key, match, mode, teams, result, is_casual);
};

/// The answer to a `ServerRequested`.
struct AssignServer {
  static constexpr std::uint16_t type = 38;
  using Reply = Outcome;

  Key key{};
  MatchId match{};
  std::string address{};
  std::uint16_t port = 0;
  bool has_none = false;
  InstanceId request{};  ///< With it, a `has_none` that comes twice counts once.

  MUSTER_FIELDS(key, match, address, port, has_none, request);
};

struct ReportPlayer {
  static constexpr std::uint16_t type = 39;
  using Reply = Outcome;
  enum class Action : std::uint8_t { joined, left, eliminated };

  Key key{};
  MatchId match{};
  PlayerId player{};
  Action action{};

  MUSTER_FIELDS(key, match, player, action);
};

/// Types from this one on need an administrator's key.
inline constexpr std::uint16_t first_admin_type = 64;

struct ReplaceRules {
  static constexpr std::uint16_t type = 64;
  using Reply = Outcome;

  Key key{};
  std::string toml{};

  MUSTER_FIELDS(key, toml);
};

struct SetAvailability {
  static constexpr std::uint16_t type = 65;
  using Reply = Outcome;

  Key key{};
  std::string mode{};
  std::string datacenter{};
  Availability::Status status{};
  std::optional<std::uint32_t> max_matches_per_tick{};
  std::string reason{};

  MUSTER_FIELDS(key, mode, datacenter, status, max_matches_per_tick, reason);
};

struct SetCooldown {
  static constexpr std::uint16_t type = 66;
  using Reply = Outcome;

  Key key{};
  PlayerId player{};
  std::uint32_t cooldown_ms = 0;
  std::uint32_t cooldown_s = 0;  ///< For over 49 days. The longer of the two counts.

  MUSTER_FIELDS(key, player, cooldown_ms, cooldown_s);
};

struct SetPenalties {
  static constexpr std::uint16_t type = 67;
  using Reply = Outcome;

  Key key{};
  bool is_enabled = false;

  MUSTER_FIELDS(key, is_enabled);
};

struct SetProfile {
  static constexpr std::uint16_t type = 68;
  using Reply = Outcome;

  Key key{};
  PlayerId player{};
  std::optional<Profile> profile{};

  MUSTER_FIELDS(key, player, profile);
};

struct ErasePlayer {
  static constexpr std::uint16_t type = 69;
  using Reply = Outcome;

  Key key{};
  std::string player{};  ///< Their id as text, on every connection.

  MUSTER_FIELDS(key, player);
};

}  // namespace muster::wire
