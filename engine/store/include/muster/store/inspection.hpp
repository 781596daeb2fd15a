#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "muster/hub.hpp"

/// What the server reads of the engine beyond the public API. It is for the hub's thread.
namespace muster::store {

[[nodiscard]] Availability availability_of(Matchmaker& matchmaker, ModeId mode);
[[nodiscard]] Availability availability_of(Matchmaker& matchmaker, DatacenterId datacenter);
[[nodiscard]] bool has_penalties(Lobby& lobby);
/// A match of the lobby's whose result would name the player, even if they have left it. It reads
/// every seat.
[[nodiscard]] std::optional<MatchId> match_naming(Lobby& lobby, PlayerId player);

/// A limit that was looser for a match than it is for new tickets.
struct RelaxedLimit {
  std::string name{};
  double start = 0;
  std::optional<double> value{};  ///< Absent if the rule no longer applied at all.
};

/// What the limits of a ticket follow from.
struct MatchedTicket {
  Duration wait{};
  double rating = 0;
  double deviation = 0;
  bool ignores_window = false;
};

struct RelaxedLimits {
  std::vector<RelaxedLimit> of_match{};
  std::vector<std::vector<RelaxedLimit>> by_ticket{};
};

/// For the tickets with which a match was made. The rules must be valid. Any thread.
[[nodiscard]] RelaxedLimits relaxed_limits(const ModeRules& rules,
                                           std::span<const MatchedTicket> tickets);

}  // namespace muster::store
