#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/wire/events.hpp"

/// Past matches: see docs/protocol-groups.md. The server stores these records too. Players are
/// named by their ids as text, on every connection, so player 7 is "7".
namespace muster::wire {

struct RelaxedLimit {
  std::string name{};
  double start = 0;
  std::optional<double> value{};  ///< Absent if the rule no longer applied at all.

  MUSTER_FIELDS(name, start, value);
};

struct PastPlayer {
  std::string id{};  ///< Empty if they have been erased.
  double rating = 0;
  std::string role{};
  std::optional<std::uint32_t> ping_us{};
  std::optional<double> rating_change{};

  MUSTER_FIELDS(id, rating, role, ping_us, rating_change);
};

/// A solo player or a party.
struct PastTicket {
  TicketId id{};
  std::vector<PastPlayer> players{};
  double rating = 0;  ///< The one that it was matched by.
  std::uint32_t waited_ms = 0;
  PartyId party{};
  bool is_backfill = false;
  bool ignores_window = false;
  double deviation = 0;
  std::vector<RelaxedLimit> relaxed{};

  MUSTER_FIELDS(id, players, rating, waited_ms, party, is_backfill, ignores_window, deviation,
                relaxed);
};

struct PastTeam {
  std::vector<PastTicket> tickets{};
  double rating = 0;
  double odds = 0;
  std::vector<Bot> bots{};

  MUSTER_FIELDS(tickets, rating, odds, bots);
};

struct PastMatch {
  /// From `completed` to `instance_lost`, those of `EndReason`.
  enum class Ending : std::uint8_t {
    unknown,
    completed,
    surrender,
    aborted,
    abandoned,
    timed_out,
    instance_lost,
    never_began
  };

  MatchId id{};
  std::uint64_t time_us = 0;
  std::string mode{};
  std::vector<PastTeam> teams{};
  /// 0 if an earlier release stored it, which kept only the players' ids and the teams' ratings.
  std::uint64_t rules_version = 0;
  std::string datacenter{};
  bool is_casual = false;
  Ending ending{};
  std::uint64_t ended_us = 0;
  Result result{};
  bool is_running = false;
  bool has_limits = false;  ///< False if the server no longer has its rules.
  std::vector<RelaxedLimit> relaxed{};

  MUSTER_FIELDS(id, time_us, mode, teams, rules_version, datacenter, is_casual, ending, ended_us,
                result, is_running, has_limits, relaxed);
};

struct GetMatch {
  static constexpr std::uint16_t type = 23;
  using Reply = PastMatch;

  MatchId match{};

  MUSTER_FIELDS(match);
};

struct PastMatches {
  std::vector<PastMatch> matches{};  ///< Newest first. A page can be empty and not the last.
  MatchId next{};                    ///< The next page's `before`, or 0 after the last.

  MUSTER_FIELDS(matches, next);
};

struct FindMatches {
  static constexpr std::uint16_t type = 24;
  using Reply = PastMatches;

  std::string player{};
  MatchId before{};
  std::uint32_t most = 0;

  MUSTER_FIELDS(player, before, most);
};

}  // namespace muster::wire
