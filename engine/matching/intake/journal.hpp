#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <variant>

#include "buckets/pool_table.hpp"
#include "matching/rules/active_rules.hpp"
#include "muster/availability.hpp"
#include "muster/backfill.hpp"
#include "muster/rules.hpp"
#include "muster/ticket.hpp"
#include "muster/types.hpp"

// The matchmaker's state as records, for storage and replication. They hold outcomes, so applying
// them never runs a search, and they say nothing of how tickets lie in memory. Their views live
// only while the journal is being called.

namespace muster::matching {

/// The request has its `queued_at`.
struct TicketAdded {
  TicketId id{};
  TicketRequest request{};
};

struct TicketRemoved {
  TicketId id{};
};

/// The tickets that no longer fit are removed after this, perhaps many steps later.
struct RulesReplaced {
  const Rules* rules = nullptr;
  /// Every name that has a number, in the order of those.
  std::span<const std::string_view> modes{}, roles{}, datacenters{};
};

struct AvailabilitySet {
  std::variant<ModeId, DatacenterId> subject{};
  Availability availability{};
};

/// The state of a match's offer. It has no teams once it has ended, and only its revision is kept.
struct OfferChanged {
  Offer offer{};
  Time since{};
  Time deadline{};
};

struct OfferForgotten {
  MatchId match{};
};

// What patient modes have learnt: see `PriceSetter`.

struct Pace {
  Time since{};
  Time updated_at{};
  double recent_players = 0;
  double latest_players = 0;
};

struct PoolLearnt {
  buckets::PoolKey pool{};
  Pace pace{};
  std::span<const Rating> new_ratings{};  ///< Oldest first.
};

struct ModeLearnt {
  ModeId mode{};
  Time corrected_at{};
  double log_correction = 0;
  std::uint64_t tickets = 0;
  std::uint64_t tickets_since_holding = 0;
};

/// Closes a `tick`, an `admit` or a snapshot. State is consistent at these records only.
struct Progress {
  Time now{};
  std::uint64_t next_stamp = 0;
  MatchId next_match{};
};

using Change = std::variant<TicketAdded, TicketRemoved, RulesReplaced, AvailabilitySet,
                            OfferChanged, OfferForgotten, PoolLearnt, ModeLearnt, Progress>;

/// Called on the owner's thread. It must not throw.
using Journal = std::function<void(const Change&)>;

inline void report_rules(const ActiveRules& rules, const Journal& journal) {
  const Catalog& names = rules.catalog();
  journal(
      RulesReplaced{&rules.rules(), names.modes.all(), names.roles.all(), names.datacenters.all()});
}

}  // namespace muster::matching
