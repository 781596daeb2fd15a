#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/wire/events.hpp"

/// Requests that change nothing: see docs/protocol-groups.md.
namespace muster::wire {

struct Metric {
  std::string name{};
  double value = 0;

  static auto fields(auto& self) { return std::tie(self.name, self.value); }
};

/// A mode that has paused itself, as no game server can be had for it.
struct Outage {
  std::string mode{};
  std::string datacenter{};  ///< Empty for a mode that has none.

  static auto fields(auto& self) { return std::tie(self.mode, self.datacenter); }
};

struct Status {
  std::uint64_t queued = 0;
  std::uint64_t queued_players = 0;
  bool is_draining = false;
  std::uint64_t rules_version = 0;
  std::vector<ModeCount> modes{};
  std::vector<Metric> metrics{};
  std::vector<Outage> outages{};

  static auto fields(auto& self) {
    return std::tie(self.queued, self.queued_players, self.is_draining, self.rules_version,
                    self.modes, self.metrics, self.outages);
  }
};

struct GetStatus : Nothing {
  static constexpr std::uint16_t type = 16;
  using Reply = Status;
};

struct Removal {
  std::string rule{};
  std::uint64_t tickets = 0;

  static auto fields(auto& self) { return std::tie(self.rule, self.tickets); }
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

  static auto fields(auto& self) {
    return std::tie(self.summary, self.pool, self.waited_ms, self.window, self.ping_limit_us,
                    self.removed, self.candidates, self.unexamined, self.matches_in_ms);
  }
};

struct Explain {
  static constexpr std::uint16_t type = 17;
  using Reply = Explanation;

  PlayerId player{};

  static auto fields(auto& self) { return std::tie(self.player); }
};

struct WaitEstimate {
  std::uint64_t samples = 0;
  std::uint32_t median_ms = 0;
  std::uint32_t p90_ms = 0;

  static auto fields(auto& self) { return std::tie(self.samples, self.median_ms, self.p90_ms); }
};

struct Estimate {
  static constexpr std::uint16_t type = 18;
  using Reply = WaitEstimate;

  std::string mode{};
  double rating = 0;
  std::uint32_t party_size = 0;
  std::string role{};

  static auto fields(auto& self) {
    return std::tie(self.mode, self.rating, self.party_size, self.role);
  }
};

struct Location {
  Whereabouts::Place place{};
  TicketId ticket{};
  MatchId match{};
  PartyId party{};
  bool must_answer = false;
  std::uint32_t cooldown_ms = 0;
  std::optional<Assignment> assignment{};

  static auto fields(auto& self) {
    return std::tie(self.place, self.ticket, self.match, self.party, self.must_answer,
                    self.cooldown_ms, self.assignment);
  }
};

struct Locate {
  static constexpr std::uint16_t type = 19;
  using Reply = Location;

  PlayerId player{};

  static auto fields(auto& self) { return std::tie(self.player); }
};

struct Standing {
  std::string mode{};
  double rating = 0;
  std::uint64_t games = 0;
  std::int32_t streak = 0;
  double deviation = 0;
  double volatility = 0;

  static auto fields(auto& self) {
    return std::tie(self.mode, self.rating, self.games, self.streak, self.deviation,
                    self.volatility);
  }
};

struct Profile {
  std::vector<Standing> standings{};
  std::vector<PlayerId> recent_opponents{};

  static auto fields(auto& self) { return std::tie(self.standings, self.recent_opponents); }
};

struct GetProfile {
  static constexpr std::uint16_t type = 20;
  using Reply = Profile;

  PlayerId player{};

  static auto fields(auto& self) { return std::tie(self.player); }
};

}  // namespace muster::wire
