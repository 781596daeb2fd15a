#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "muster/types.hpp"

/// What the server tells a game server: see docs/game-servers.md.
namespace muster::wire {

struct SetMatch {
  static constexpr std::uint16_t type = 129;

  std::uint64_t number = 0;
  MatchId match{};
  std::string mode{};
  std::uint32_t teams = 0;
  bool is_casual = false;

  static auto fields(auto& self) {
    return std::tie(self.number, self.match, self.mode, self.teams, self.is_casual);
  }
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

  static auto fields(auto& self) {
    return std::tie(self.player, self.team, self.rating, self.trace, self.role,
                    self.is_played_by_bot, self.payload, self.ticket_payload);
  }
};

struct RegisterPlayers {
  static constexpr std::uint16_t type = 130;

  std::uint64_t number = 0;
  std::vector<RosterSeat> seats{};

  static auto fields(auto& self) { return std::tie(self.number, self.seats); }
};

struct ShutDown {
  static constexpr std::uint16_t type = 131;

  std::uint64_t number = 0;

  static auto fields(auto& self) { return std::tie(self.number); }
};

}  // namespace muster::wire
