#pragma once

#include <span>
#include <string>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/draft/draft_list.hpp"
#include "matching/search/match_list.hpp"
#include "muster/types.hpp"

namespace muster::matching {

/// What the searches of one tick did. The tickets named here have left their queues.
struct Outcome {
  /// What is left of a pool that was awake.
  struct Remainder {
    buckets::Pool* pool = nullptr;
    QueueCounts counts{};
    Time alarm{};  ///< Unless it is empty.
  };

  struct Fault {
    ModeId mode{};
    std::string reason;
  };

  std::vector<MatchList*> counted;
  std::vector<DraftList*> drafted;
  /// The tickets of one pool stand together, oldest first.
  std::vector<std::span<const buckets::Slot>> expired;
  std::vector<Remainder> pools;
  std::vector<Fault> faults;  ///< Of plug-ins: the first of each mode.

  /// Calls `visit(slots)` for each list of tickets, matched or expired.
  template <class Visit>
  void for_each_list(const Visit& visit) const {
    for (const MatchList* list : counted) visit(list->slots());
    for (const DraftList* list : drafted) visit(list->slots());
    for (const std::span<const buckets::Slot> slots : expired) visit(slots);
  }
};

}  // namespace muster::matching
