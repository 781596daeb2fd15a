#pragma once

#include <cstdint>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/search/seeds.hpp"

namespace muster::matching {

/// Remembers a "no". At the end of a pool's tick, it works out for how long each seed is sure to
/// have no match among those who wait, and so how long the pool can sleep.
///
/// Rules only relax, so a seed without a match at some later time has none before it. Any other
/// match needs a ticket that has yet to come, and that is a seed when it does. This is worth its
/// cost only while arrivals are few beside the scarce side. Otherwise nothing is remembered, and
/// the next tick asks the scarce side again.
class WakeScheduler {
 public:
  /// At the start of the pool's tick: forgets what no longer holds, and lists what is due.
  static void wake(buckets::Pool& pool, const Scope& scope);

  /// False if, by the seeds that it began its tick with, the pool will remember nothing. That
  /// spares a busy pool a look at all its queues.
  [[nodiscard]] static bool may_sleep(const buckets::Pool& pool, const Mode& mode, Seeds& seeds);

  /// A time before which the pool, if it does not change, has no match.
  [[nodiscard]] Time schedule(buckets::Pool& pool, const Scope& scope);

 private:
  void look_ahead(const Scope& scope, const buckets::SearchMemory* memory, Duration ahead);
  [[nodiscard]] bool is_worth_remembering(const buckets::Pool& pool, bool backs_off);
  [[nodiscard]] Time next_opening();
  void look_at(const Scope& scope, const buckets::SearchMemory* memory);
  template <class Decide>
  void decide(const Decide& due_time_of);
  [[nodiscard]] Time retry_time(const ViewTicket& seed, Time now) const;

  PoolView view_;
  Seeds seeds_;
  MatchSearch search_;
  std::vector<buckets::SearchMemory::Recheck> rechecks_;  // One for each seed, in their order.
  std::size_t undecided_ = 0;
};

}  // namespace muster::matching
