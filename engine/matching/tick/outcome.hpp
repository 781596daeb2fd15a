#pragma once

#include <span>
#include <string>
#include <vector>

#include "matching/intake/ticket_store.hpp"
#include "matching/teams/match_list.hpp"
#include "muster/types.hpp"

namespace muster::matching {

/// What the searches of one tick did. The tickets named here have left their queues.
struct Outcome {
  struct Fault {
    ModeId mode{};
    std::string reason;
  };

  /// Those that one task made in one phase.
  struct Matches {
    PlainMatchList plain;
    MatchList searched;
  };

  bool is_whole_tick = true;
  std::vector<Matches*> matches;  ///< Phase by phase.
  /// The tickets of one pool stand together, oldest first.
  std::vector<buckets::Slot> expired;
  std::vector<PoolRemainder> pools;
  /// The slots in queue entries whose records lie in the ingress. Valid until a queue is read.
  std::vector<buckets::Slot*> borrowed;
  std::vector<Fault> faults;  ///< Of plug-ins: the first of each mode.

  /// All the lists of tickets above: those matched, and last `expired`.
  std::vector<std::span<const buckets::Slot>> ended;
};

}  // namespace muster::matching
