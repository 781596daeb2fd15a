#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "muster/ticket.hpp"
#include "muster/types.hpp"

namespace muster {

struct OfferedTeam {
  /// Who plays in it now. Each player's first role is the one that they play.
  std::span<const TicketRequest> parties{};
  std::size_t open_seats = 0;
};

/// The open seats of a running match. Offering copies all that it points to.
///
/// The first party gives the mode and the pool. To the rules, the match is a group of tickets at
/// its mean rating, who have waited since the offer.
struct Offer {
  MatchId match{};
  /// The latest that the matchmaker has given for this match, or 0 at first. So an offer that was
  /// written without knowing of the last newcomers is refused, until five minutes after the
  /// match's last offer has ended.
  std::uint64_t revision = 0;
  /// All teams of the mode, in order. With none, or no open seat, it only withdraws the last offer.
  std::span<const OfferedTeam> teams{};
  std::optional<DatacenterId> datacenter{};  ///< Required if the mode has `base_ping`.
  Duration lifetime = std::chrono::seconds{30};
};

}  // namespace muster
