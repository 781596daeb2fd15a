#pragma once

#include <optional>
#include <vector>

#include "matching/draft/draft_phases.hpp"
#include "matching/search/survey.hpp"

namespace muster::matching {

/// The end of a pool's tick: who has waited too long, and how long the rest can be left alone.
class WakeScheduler {
 public:
  /// Takes the tickets that have waited `max_wait` out of their queues, and appends them to
  /// `expired`, oldest first. Returns when the next one will have, if any ticket is left.
  [[nodiscard]] std::optional<Time> expire(const Scope& pool, std::vector<buckets::Slot>& expired);

  /// What the tick did in a pool.
  struct Tick {
    bool changed = false;
    bool is_in_doubt = false;  ///< A draft may have missed a match.
  };

  /// A time before which the pool, if it does not change, has no match and no timeout. Where that
  /// is in doubt, a sleep is at most three times as long as the pool has been still.
  [[nodiscard]] Time alarm(const Scope& pool, Time next_timeout, Tick tick, DraftPhases& drafts);

 private:
  [[nodiscard]] Time forecast(const Scope& pool, Time next_timeout, DraftPhases* drafts);

  Survey survey_;
  Packer packer_;
  PartyCounts counts_;
  std::vector<buckets::Entry> entries_;
};

}  // namespace muster::matching
