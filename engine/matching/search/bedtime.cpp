#include "matching/search/bedtime.hpp"

#include <algorithm>

namespace muster::matching {

std::optional<Time> Bedtime::expire(const Scope& pool, std::vector<buckets::Slot>& expired) {
  const auto timeout_of = [&](const buckets::Entry& entry) {
    return from_ns(entry.seniority.queued_at_ns) + pool.mode->rules().max_wait;
  };
  std::optional<Time> next_timeout;
  entries_.clear();
  for (buckets::Band& band : pool.bands) {
    for (buckets::Queue& queue : band.queues()) {
      for (; !queue.empty() && timeout_of(queue.front()) <= pool.now; queue.pop(1)) {
        entries_.push_back(queue.front());
      }
      if (queue.empty()) continue;
      next_timeout = std::min(next_timeout.value_or(Time::max()), timeout_of(queue.front()));
    }
  }
  std::ranges::sort(entries_, {}, &buckets::Entry::seniority);
  for (const buckets::Entry& entry : entries_) expired.push_back(entry.slot);
  return next_timeout;
}

Time Bedtime::alarm(const Scope& pool, Time next_timeout, bool changed) {
  pool.count(counts_);
  const auto may_fill = [&](const Shape& shape) {
    return packer_.may_fill(*pool.mode, shape, counts_);
  };
  if (std::ranges::none_of(pool.mode->shapes(), may_fill)) return next_timeout;

  // A pool that has just changed is likely to change again, which would waste the forecast.
  if (changed) return pool.now + Duration{1};

  // Windows only widen, so a pool with no match at some later time has none before it. A forecast
  // that finds a match ends early, so only the last one is a whole search.
  constexpr int most_forecasts = 32;
  Scope later = pool;
  later.now = std::min(next_timeout, Time{max_time_offset});
  for (int forecast = 0; forecast < most_forecasts && later.now > pool.now; ++forecast) {
    if (!survey_.may_match(later)) return later.now;
    later.now = pool.now + (later.now - pool.now) / 2;
  }
  return pool.now + Duration{1};
}

}  // namespace muster::matching
