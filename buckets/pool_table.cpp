#include "buckets/pool_table.hpp"

#include <algorithm>
#include <functional>
#include <limits>

namespace muster::buckets {

HashIndex::Hash PoolKey::hash() const {
  return hash_key(number + (text.empty() ? 0 : std::hash<std::string>{}(text)));
}

void prefetch_next(std::span<Pool* const> pools) {
  constexpr std::size_t most_bands = 32;
  const auto for_each_band = [&](std::size_t ahead, const auto& visit) {
    if (ahead >= pools.size() || pools[ahead]->bands.all().size() > most_bands) return;
    for (Band& band : pools[ahead]->bands.all()) visit(band);
  };
  if (pools.size() > 4) prefetch_object(*pools[4]);
  if (pools.size() > 2) {
    for (const EntryToFile& filing : pools[2]->bands.listed()) prefetch(&filing);
  }
  for_each_band(3, [](const Band& band) { prefetch_object(band); });
  for_each_band(2, [](Band& band) { band.for_each_queue(prefetch_object<Queue>); });
  for_each_band(1, [](Band& band) {
    band.for_each_queue([](const Queue& queue) { queue.prefetch_front(); });
  });
}

Pool* PoolTable::find(const PoolKey& key, HashIndex::Hash hash) const {
  const PoolId id = by_key_.find(hash, [&](PoolId at) { return pools_[at]->key == key; });
  return id == HashIndex::none ? nullptr : pools_[id].get();
}

// In short loops, so that the misses of each step overlap.
void PoolTable::prefetch(std::span<const HashIndex::Hash> hashes) const {
  const auto for_each_likely = [&](const auto& visit) {
    for (const HashIndex::Hash hash : hashes) {
      const PoolId id = by_key_.find_any(hash);
      if (id != HashIndex::none) visit(pools_[id]);
    }
  };
  for (const HashIndex::Hash hash : hashes) by_key_.prefetch(hash);
  for_each_likely([](const std::unique_ptr<Pool>& pool) { buckets::prefetch(&pool); });
  for_each_likely([](const std::unique_ptr<Pool>& pool) { prefetch_object(pool->key); });
}

Pool& PoolTable::add(const PoolKey& key) {
  if (unused_ids_.empty()) {
    unused_ids_.push_back(static_cast<PoolId>(pools_.size()));
    pools_.emplace_back();
    place_in_changed_.emplace_back();
  }
  const PoolId id = unused_ids_.back();
  unused_ids_.pop_back();
  Pool& pool = *(pools_[id] = std::make_unique<Pool>());
  pool.id = id;
  pool.key = key;
  by_key_.insert(key.hash(), id);
  list_as_changed(pool);
  return pool;
}

void PoolTable::erase(Pool& pool) {
  ++freed_;
  unlist(pool);
  by_key_.erase(pool.key.hash(), pool.id);
  unused_ids_.push_back(pool.id);
  pools_[pool.id].reset();
}

bool PoolTable::wake(std::int64_t now_ns, std::size_t most_arrivals, std::vector<Pool*>& awake) {
  awake.clear();
  std::size_t arrivals = 0;
  while (arrivals <= most_arrivals && awake.size() < changed_.size()) {
    if (++next_to_wake_ >= changed_.size()) next_to_wake_ = 0;
    arrivals += awake.emplace_back(pools_[changed_[next_to_wake_]].get())->arrivals;
  }
  const bool wakes_all = arrivals <= most_arrivals;
  if (wakes_all) {
    changed_.clear();
    while (!alarms_.empty() && alarms_.begin()->first <= now_ns)
      unlist(*awake.emplace_back(pools_[alarms_.begin()->second].get()));
  } else {
    for (Pool* pool : awake) unlist(*pool);
  }
  // Ids depend on which pools were freed before; keys depend only on the tickets that wait.
  sort_by_key(awake);
  return wakes_all;
}

void PoolTable::sort_by_key(std::vector<Pool*>& pools) {
  sorted_.clear();
  for (Pool* const pool : pools) {
    const std::string& text = pool->key.text;
    std::uint64_t start = 0;
    for (std::size_t at = 0; at < sizeof start; ++at)
      start = start << 8U | (at < text.size() ? static_cast<unsigned char>(text[at]) : 0U);
    sorted_.push_back({{pool->key.number, start}, pool});
  }
  std::ranges::sort(sorted_, [](const Sorted& one, const Sorted& other) {
    return one.prefix != other.prefix ? one.prefix < other.prefix : one.pool->key < other.pool->key;
  });
  std::ranges::transform(sorted_, pools.begin(), &Sorted::pool);
}

void PoolTable::sleep(Pool& pool, std::int64_t alarm_ns) {
  pool.changed = false;
  pool.arrivals = 0;
  pool.has_slept = true;
  pool.alarm = alarms_.emplace_hint(alarms_.end(), alarm_ns, pool.id);
}

std::optional<std::int64_t> PoolTable::next_alarm_ns() const {
  if (!changed_.empty()) return std::numeric_limits<std::int64_t>::min();
  if (alarms_.empty()) return std::nullopt;
  return alarms_.begin()->first;
}

void PoolTable::list_as_changed(Pool& pool) {
  unlist(pool);
  pool.changed = true;
  place_in_changed_[pool.id] = changed_.size();
  changed_.push_back(pool.id);
}

// Takes the pool out of whichever list has it. An awake pool is in neither.
void PoolTable::unlist(Pool& pool) {
  if (const auto alarm = std::exchange(pool.alarm, std::nullopt)) alarms_.erase(*alarm);
  const std::size_t place = place_in_changed_[pool.id];
  if (place >= changed_.size() || changed_[place] != pool.id) return;
  changed_[place] = changed_.back();
  place_in_changed_[changed_[place]] = place;
  changed_.pop_back();
}

}  // namespace muster::buckets
