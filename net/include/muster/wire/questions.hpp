#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/wire/history.hpp"

/// Requests that change nothing: see docs/protocol-groups.md.
namespace muster::wire {

struct Metric {
  std::string name{};
  double value = 0;

  MUSTER_FIELDS(name, value);
};

/// A mode that has paused itself, as no game server can be had for it.
struct Outage {
  std::string mode{};
  std::string datacenter{};  ///< Empty for a mode that has none.

  MUSTER_FIELDS(mode, datacenter);
};

/// A mode or a data centre that an administrator has paused, closed or capped.
struct Restriction {
  std::string mode{};
  std::string datacenter{};
  Availability::Status status{};
  std::optional<std::uint32_t> max_matches_per_tick{};
  std::string reason{};
  std::uint64_t since_us = 0;

  MUSTER_FIELDS(mode, datacenter, status, max_matches_per_tick, reason, since_us);
};

struct Status {
  std::uint64_t queued = 0;
  std::uint64_t queued_players = 0;
  bool is_draining = false;
  std::uint64_t rules_version = 0;
  std::vector<ModeCount> modes{};
  std::vector<Metric> metrics{};
  std::vector<Outage> outages{};
  std::vector<Restriction> restrictions{};
  bool are_penalties_off = false;

  MUSTER_FIELDS(queued, queued_players, is_draining, rules_version, modes, metrics, outages,
                restrictions, are_penalties_off);
};

struct GetStatus : Nothing {
  static constexpr std::uint16_t type = 16;
  using Reply = Status;
};

struct Removal {
  std::string rule{};
  std::uint64_t tickets = 0;

  MUSTER_FIELDS(rule, tickets);
};

struct Explanation {
  std::string summary{};
  std::string pool{};
  std::uint32_t waited_ms = 0;
  std::optional<double> window{};
  std::optional<std::uint32_t> ping_limit_us{};
  std::vector<Removal> removed{};
  std::uint64_t candidates = 0;
  std::uint64_t unexamined = 0;
  std::optional<std::uint32_t> matches_in_ms{};

  MUSTER_FIELDS(summary, pool, waited_ms, window, ping_limit_us, removed, candidates, unexamined,
                matches_in_ms);
};

struct Explain {
  static constexpr std::uint16_t type = 17;
  using Reply = Explanation;

  PlayerId player{};

  MUSTER_FIELDS(player);
};

struct WaitEstimate {
  std::uint64_t samples = 0;
  std::uint32_t median_ms = 0;
  std::uint32_t p90_ms = 0;

  MUSTER_FIELDS(samples, median_ms, p90_ms);
};

struct Estimate {
  static constexpr std::uint16_t type = 18;
  using Reply = WaitEstimate;

  std::string mode{};
  double rating = 0;
  std::uint32_t party_size = 0;
  std::string role{};

  MUSTER_FIELDS(mode, rating, party_size, role);
};

/// How a player's latest ticket left the queue.
struct LastTicket {
  Code code{};  ///< `ok` if it was matched.
  std::string mode{};
  std::uint32_t waited_ms = 0;
  std::uint32_t ago_s = 0;
  MatchId match{};
  std::string reason{};

  MUSTER_FIELDS(code, mode, waited_ms, ago_s, match, reason);
};

struct Location {
  Whereabouts::Place place{};
  TicketId ticket{};
  MatchId match{};
  PartyId party{};
  bool must_answer = false;
  std::uint32_t cooldown_ms = 0;
  std::optional<Assignment> assignment{};
  std::uint32_t cooldown_s = 0;  ///< The same as `cooldown_ms`, which ends at 49 days.
  bool has_profile = false;
  std::optional<LastTicket> last_ticket{};

  MUSTER_FIELDS(place, ticket, match, party, must_answer, cooldown_ms, assignment, cooldown_s,
                has_profile, last_ticket);
};

struct Locate {
  static constexpr std::uint16_t type = 19;
  using Reply = Location;

  PlayerId player{};
  bool with_last_ticket = false;  ///< The search for it can take some milliseconds.

  MUSTER_FIELDS(player, with_last_ticket);
};

struct Standing {
  std::string mode{};
  double rating = 0;
  std::uint64_t games = 0;
  std::int32_t streak = 0;
  double deviation = 0;
  double volatility = 0;

  MUSTER_FIELDS(mode, rating, games, streak, deviation, volatility);
};

struct Profile {
  std::vector<Standing> standings{};
  std::vector<PlayerId> recent_opponents{};

  MUSTER_FIELDS(standings, recent_opponents);
};

struct GetProfile {
  static constexpr std::uint16_t type = 20;
  using Reply = Profile;

  PlayerId player{};

  MUSTER_FIELDS(player);
};

struct Identities {
  std::vector<std::uint64_t> numbers{};  ///< For the request's `ids`.
  std::vector<std::string> ids{};        ///< For its `numbers`.

  MUSTER_FIELDS(numbers, ids);
};

/// Translates players' text ids to the numbers that stand for them, and back.
struct Identify {
  static constexpr std::uint16_t type = 21;
  using Reply = Identities;

  std::vector<std::string> ids{};
  std::vector<std::uint64_t> numbers{};
  /// An id whose hash is in use as a number becomes that player, as it does in the commands.
  bool takes_hash = false;
  /// The server stores no new id, so its number is good only for questions.
  bool only_asks = false;

  MUSTER_FIELDS(ids, numbers, takes_hash, only_asks);
};

struct RulesText {
  std::uint64_t version = 0;
  std::string toml{};

  MUSTER_FIELDS(version, toml);
};

struct GetRules {
  static constexpr std::uint16_t type = 22;
  using Reply = RulesText;

  std::uint64_t version = 0;  ///< 0 is the one in force.

  MUSTER_FIELDS(version);
};

}  // namespace muster::wire
