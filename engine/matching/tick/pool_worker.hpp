#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "matching/tick/match_driver.hpp"
#include "matching/tick/outcome.hpp"
#include "matching/tick/wake_scheduler.hpp"
#include "matching/tick/within_band.hpp"

namespace muster::matching {

/// A pool that is awake, and what one phase of its tick tells the next.
struct AwakePool {
  buckets::Pool* pool = nullptr;
  Scope scope{};
  bool is_stopped = false;  ///< It is allowed no match.
  bool is_done = false;     ///< No later phase could make one.
  /// It has more arrivals than one part of a tick may take. It gets no phase after that within
  /// bands, and stays awake.
  bool is_cut_short = false;
  bool may_sleep = true;
  /// It is one of thousands, and small. So it has all its phases at once, and keeps no bands.
  bool is_listed = false;
  // In a patient mode.
  bool may_hold_a_match = false;
  bool has_held_back = false;  ///< It has found one, and did not make it.

  /// Twins are in different bands. A policy or a preference is owed the whole window to choose
  /// from.
  [[nodiscard]] bool may_match_within_bands() const {
    return !is_done && !pool->has_twins && !scope.mode->rules().plugins.policy &&
           !scope.mode->has_preferences();
  }
};

/// What one task has done in one phase.
struct alignas(buckets::cache_line_bytes) RunResults {
  Outcome::Matches matches;
  Outcome::Matches later_matches;  ///< Of listed pools: those of the phases that have yet to come.
  std::vector<buckets::Slot> expired;
  std::vector<buckets::Slot*> borrowed;
  std::vector<Outcome::Fault> faults;

  void clear();
};

/// Runs the phases of a tick on whatever pools and bands a task gives it. Tasks take turns with it,
/// so it keeps only scratch memory, and nothing that could change a result.
class alignas(buckets::cache_line_bytes) PoolWorker {
 public:
  explicit PoolWorker(const Tasks& tasks) : tasks_{tasks}, plain_band_{tasks} {}

  void write_to(RunResults& results) {
    results_ = &results;
    matches_ = &results.matches;
  }

  void serve_overdue(AwakePool& awake, Allowance allowance);
  /// The scope is one band. It stops after about `most_tickets`, if that has more arrivals.
  void match_within(const Scope& scope, std::size_t most_tickets);
  void match_across(AwakePool& awake);
  /// Times tickets out, and says what is left and when it should wake.
  [[nodiscard]] PoolRemainder end_tick(const AwakePool& awake);

  /// All of those for a listed pool, whose mode is eager and has no caps.
  [[nodiscard]] PoolRemainder tick_listed(AwakePool& awake, Allowance allowance);

  /// Keeps what its plug-ins did wrong since the last call, if that is the mode's first fault.
  void note_fault(ModeId mode);

 private:
  void note_if_borrowed(buckets::Slot& slot, const buckets::RecordStore& records);
  /// Returns when the next ticket will time out, if any is left.
  [[nodiscard]] std::optional<Time> expire(const Scope& pool);

  void open(const Scope& scope, const buckets::SearchMemory* memory, Allowance allowance);

  const Tasks& tasks_;
  RunResults* results_ = nullptr;
  Outcome::Matches* matches_ = nullptr;  // In those.
  buckets::TemporaryBands temporary_bands_;
  PlainBandMatcher plain_band_;
  // These are large, and a worker that only gets plain bands never needs them.
  std::unique_ptr<MatchDriver> driver_;
  std::unique_ptr<WakeScheduler> wake_scheduler_;
  std::vector<buckets::Entry> entries_;
};

/// What waits in these bands.
[[nodiscard]] QueueCounts count_tickets(std::span<buckets::Band> bands);

}  // namespace muster::matching
