#pragma once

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
  std::size_t doubts = 0;
};

/// Runs the phases of a tick on whatever pools and bands its task is given. It holds the results,
/// and scratch memory from tick to tick.
class alignas(buckets::cache_line_bytes) PoolWorker {
 public:
  using Matches = Outcome::Matches;

  explicit PoolWorker(const Tasks& tasks) : plain_band_{tasks}, driver_{tasks} {}

  void serve_overdue(AwakePool& awake, Allowance allowance);
  void match_within(const Scope& band);
  void match_across(AwakePool& awake);
  /// Times tickets out, and says what is left and when it should wake.
  [[nodiscard]] Outcome::Remainder end_tick(const AwakePool& awake);

  /// Keeps what its plug-ins did wrong since the last call, if that is the mode's first fault.
  void note_fault(ModeId mode);

  Matches overdue;
  Matches within_bands;
  Matches across_bands;
  std::vector<buckets::Slot> expired;
  std::vector<Outcome::Fault> faults;

 private:
  /// Returns when the next ticket will time out, if any is left.
  [[nodiscard]] std::optional<Time> expire(const Scope& pool);

  PlainBandMatcher plain_band_;
  MatchDriver driver_;
  WakeScheduler wake_scheduler_;
  std::vector<buckets::Entry> entries_;
};

/// What waits in these bands.
[[nodiscard]] QueueCounts count_tickets(std::span<buckets::Band> bands);

}  // namespace muster::matching
