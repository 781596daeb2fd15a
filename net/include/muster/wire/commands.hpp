#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/types.hpp"
#include "muster/wire/fields.hpp"

/// What the server tells a game server: see docs/game-servers.md.
namespace muster::wire {

struct SetMatch {
  static constexpr std::uint16_t type = 129;

  std::uint64_t number = 0;
  MatchId match{};
  std::string mode{};
  std::uint32_t teams = 0;
  bool is_casual = false;

  MUSTER_FIELDS(number, match, mode, teams, is_casual);
};

struct RosterSeat {
  std::optional<PlayerId> player{};  ///< Absent for a bot.
  std::uint32_t team = 0;
  double rating = 0;
  TraceId trace{};
  std::string role{};
  bool is_played_by_bot = false;
  std::string payload{};
  std::string ticket_payload{};
  std::string text_id{};  ///< Empty if their id is the number.
  std::string traceparent{};

  MUSTER_FIELDS(player, team, rating, trace, role, is_played_by_bot, payload, ticket_payload,
                text_id, traceparent);
};

struct RegisterPlayers {
  static constexpr std::uint16_t type = 130;

  std::uint64_t number = 0;
  std::vector<RosterSeat> seats{};

  MUSTER_FIELDS(number, seats);
};

struct ShutDown {
  static constexpr std::uint16_t type = 131;

  std::uint64_t number = 0;

  MUSTER_FIELDS(number);
};

}  // namespace muster::wire
