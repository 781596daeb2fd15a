#pragma once

#include <vector>

#include "matching/draft/draft_phases.hpp"
#include "matching/search/across_bands.hpp"
#include "matching/search/overdue.hpp"
#include "matching/tick/outcome.hpp"
#include "matching/tick/wake_scheduler.hpp"
#include "matching/tick/within_band.hpp"

namespace muster::matching {

/// Runs the phases of a tick on whatever pools and bands its task is given, by counting where it
/// can and by drafting where it must. It holds the results, and scratch memory from tick to tick.
class alignas(buckets::cache_line_bytes) PoolWorker {
 public:
  struct Matches {
    MatchList counted;
    DraftList drafted;
  };

  explicit PoolWorker(const Tasks& tasks)
      : within_band_{tasks}, across_bands_{tasks}, drafts_{tasks} {}

  void serve_overdue(const Scope& pool, Allowance allowance);
  void match_within(const Scope& band);
  /// True if it may have missed a match.
  [[nodiscard]] bool match_across(const Scope& pool);
  /// Times tickets out, and says what is left and when it should wake. A pool `is_stopped` if the
  /// gates allow it no match, and then only a timeout sets its alarm.
  [[nodiscard]] Outcome::Remainder schedule_wake(buckets::Pool& pool, const Scope& scope,
                                                 bool is_stopped, bool is_in_doubt);

  /// Keeps what its plug-ins did wrong since the last call, if that is the mode's first fault.
  void note_fault(ModeId mode);

  Matches overdue;
  Matches within_bands;
  Matches across_bands;
  std::vector<buckets::Slot> expired;
  std::vector<Outcome::Fault> faults;

 private:
  OverduePhase overdue_;
  WithinBandPhase within_band_;
  AcrossBandsPhase across_bands_;
  DraftPhases drafts_;
  WakeScheduler wake_scheduler_;
};

}  // namespace muster::matching
