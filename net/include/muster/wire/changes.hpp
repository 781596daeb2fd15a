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

  static auto fields(auto& self) {
    return std::tie(self.key, self.action, self.player, self.party, self.other, self.wish);
  }
};

struct Answer {
  static constexpr std::uint16_t type = 33;
  using Reply = Outcome;

  enum class Action : std::uint8_t { accept, decline, leave };

  Key key{};
  Action action{};
  PlayerId player{};
  MatchId match{};

  static auto fields(auto& self) {
    return std::tie(self.key, self.action, self.player, self.match);
  }
};

struct EndGame {
  static constexpr std::uint16_t type = 34;
  using Reply = Outcome;

  Key key{};
  MatchId match{};
  EndReason reason{};
  Result result{};

  static auto fields(auto& self) {
    return std::tie(self.key, self.match, self.reason, self.result);
  }
};

struct Penalise {
  static constexpr std::uint16_t type = 35;
  using Reply = Outcome;

  Key key{};
  PlayerId player{};

  static auto fields(auto& self) { return std::tie(self.key, self.player); }
};

struct OfferedTeam {
  std::vector<Ticket> parties{};
  std::uint32_t open_seats = 0;

  static auto fields(auto& self) { return std::tie(self.parties, self.open_seats); }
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

  static auto fields(auto& self) {
    return std::tie(self.key, self.match, self.revision, self.teams, self.datacenter,
                    self.lifetime_ms);
  }
};

struct RatedPlayer {
  PlayerId id{};
  double rating = 0;
  bool has_left = false;
  std::string role{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.rating, self.has_left, self.role);
  }
};

struct RatedTeam {
  std::vector<RatedPlayer> players{};
  std::vector<double> bots{};
  std::optional<std::uint32_t> faction{};

  static auto fields(auto& self) { return std::tie(self.players, self.bots, self.faction); }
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

  static auto fields(auto& self) {
    return std::tie(self.key, self.match, self.mode, self.teams, self.result, self.is_casual);
  }
};

/// Types from this one on need an administrator's key.
inline constexpr std::uint16_t first_admin_type = 64;

struct ReplaceRules {
  static constexpr std::uint16_t type = 64;
  using Reply = Outcome;

  Key key{};
  std::string toml{};

  static auto fields(auto& self) { return std::tie(self.key, self.toml); }
};

struct SetAvailability {
  static constexpr std::uint16_t type = 65;
  using Reply = Outcome;

  Key key{};
  std::string mode{};
  std::string datacenter{};
  Availability::Status status{};
  std::optional<std::uint32_t> max_matches_per_tick{};

  static auto fields(auto& self) {
    return std::tie(self.key, self.mode, self.datacenter, self.status, self.max_matches_per_tick);
  }
};

struct SetCooldown {
  static constexpr std::uint16_t type = 66;
  using Reply = Outcome;

  Key key{};
  PlayerId player{};
  std::uint32_t cooldown_ms = 0;

  static auto fields(auto& self) { return std::tie(self.key, self.player, self.cooldown_ms); }
};

struct SetPenalties {
  static constexpr std::uint16_t type = 67;
  using Reply = Outcome;

  Key key{};
  bool is_enabled = false;

  static auto fields(auto& self) { return std::tie(self.key, self.is_enabled); }
};

struct SetProfile {
  static constexpr std::uint16_t type = 68;
  using Reply = Outcome;

  Key key{};
  PlayerId player{};
  std::optional<Profile> profile{};

  static auto fields(auto& self) { return std::tie(self.key, self.player, self.profile); }
};

}  // namespace muster::wire
