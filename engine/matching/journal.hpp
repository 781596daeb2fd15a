#pragma once

#include <cstdint>
#include <functional>
#include <variant>

#include "muster/ticket.hpp"
#include "muster/types.hpp"

// The matchmaker's state as records, for storage and replication. They hold outcomes, so applying
// them never runs a search, and they say nothing of how tickets lie in memory.

namespace muster::matching {

/// The request has its `queued_at`. Its views live only while the journal is being called.
struct TicketAdded {
  TicketId id{};
  TicketRequest request{};
};

struct TicketRemoved {
  TicketId id{};
};

/// Closes a `tick`, an `admit` or a snapshot. State is consistent at these records only.
struct Progress {
  Time now{};
  std::uint64_t next_stamp = 0;
  MatchId next_match{};
};

using Change = std::variant<TicketAdded, TicketRemoved, Progress>;

/// Called on the owner's thread. It must not throw.
using Journal = std::function<void(const Change&)>;

}  // namespace muster::matching
