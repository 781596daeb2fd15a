#include "matching/tick/wake_scheduler.hpp"

#include <algorithm>

namespace muster::matching {

std::optional<Time> WakeScheduler::expire(const Scope& pool, std::vector<buckets::Slot>& expired) {
  const auto timeout_of = [&](const buckets::Entry& entry) {
    return from_ns(entry.seniority.queued_at_ns) + pool.mode->rules().max_wait;
  };
  std::optional<Time> next_timeout;
  entries_.clear();
  const auto expire_in = [&](buckets::Queue& queue) {
    for (; !queue.empty() && timeout_of(queue.front()) <= pool.now; queue.pop(1)) {
      entries_.push_back(queue.front());
    }
    if (queue.empty()) return;
    next_timeout = std::min(next_timeout.value_or(Time::max()), timeout_of(queue.front()));
  };
  for (buckets::Band& band : pool.bands) band.for_each_queue(expire_in);
  std::ranges::sort(entries_, {}, &buckets::Entry::seniority);
  for (const buckets::Entry& entry : entries_) expired.push_back(entry.slot);
  return next_timeout;
}

Time WakeScheduler::alarm(const Scope& pool, Time next_timeout, Tick tick, DraftPhases& drafts) {
  pool.count(counts_);
  const auto may_fill = [&](const Shape& shape) {
    return packer_.may_fill(*pool.mode, shape, counts_);
  };
  const bool may_draft =
      (pool.has_keyed() || !pool.mode->partial_formations().empty()) && drafts.may_ever_match(pool);
  if (!may_draft && std::ranges::none_of(pool.mode->shapes(), may_fill)) return next_timeout;

  // A pool that has just changed is likely to change again, which would waste the forecast.
  const Time next_tick = pool.now + Duration{1};
  if (tick.changed) return next_tick;

  const Duration still =
      std::min<Duration>(pool.now - from_ns(pool.notes->stirred_ns), limits::duration);
  const Time retry = std::min(next_tick + 3 * still, next_timeout);
  if (pool.mode->has_plugins()) {  // Their answers can change with the wait in any way.
    constexpr std::size_t crowd = 1024;
    return pool.total().tickets < crowd ? next_tick : retry;
  }
  const Time alarm = forecast(pool, next_timeout, may_draft ? &drafts : nullptr);
  return tick.is_in_doubt ? std::min(alarm, retry) : alarm;
}

// Rules only relax, so a pool with no match at some later time has none before it. A forecast that
// finds a match ends early, so only the last one is a whole search.
Time WakeScheduler::forecast(const Scope& pool, Time next_timeout, DraftPhases* drafts) {
  constexpr int most_forecasts = 32;
  Scope later = pool;
  later.now = std::min(next_timeout, Time{max_time_offset});
  for (int forecast = 0; forecast < most_forecasts && later.now > pool.now; ++forecast) {
    if (!survey_.may_match(later) && (drafts == nullptr || !drafts->would_match(later)))
      return later.now;
    later.now = pool.now + (later.now - pool.now) / 2;
  }
  return pool.now + Duration{1};
}

}  // namespace muster::matching
