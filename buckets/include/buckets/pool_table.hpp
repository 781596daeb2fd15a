#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/hash_index.hpp"

namespace muster::buckets {

using PoolId = std::uint32_t;

/// Names a pool. Most pools have no text, and then finding one reads no string.
struct PoolKey {
  std::uint32_t number = 0;
  std::string text;

  [[nodiscard]] HashIndex::Hash hash() const;
  // NOLINTNEXTLINE(modernize-use-nullptr): a false report on every defaulted <=>.
  auto operator<=>(const PoolKey&) const = default;
};

/// The tickets of a pool that are worth another search, and when. Before `expires_ns`, and as long
/// as `conditions` hold, every match has a ticket that is due here or that has arrived since.
struct SearchMemory {
  struct Recheck {
    std::int64_t due_ns = 0;
    std::uint64_t id = 0;
    Slot slot = no_slot;
  };

  PoolId pool = 0;
  std::vector<Recheck> due;
  std::vector<Recheck> later;  ///< A heap, with the earliest on top.
  std::int64_t expires_ns = 0;
  std::uint64_t conditions = 0;  ///< Their meaning is the caller's.
};

/// When pools that do not change wake up.
using Alarms = std::multimap<std::int64_t, PoolId>;

/// Tickets that may meet each other.
struct alignas(cache_line_bytes) Pool {
  // Admission reads only the first cache line.
  PoolId id = 0;
  /// Whether a ticket came or left since the pool last went to sleep.
  bool changed = false;
  /// Whether it has been through a tick.
  bool has_slept = false;
  /// Whether it has ever had two tickets that stand for the same players.
  bool has_twins = false;
  std::size_t tickets = 0;
  std::size_t players = 0;
  std::size_t arrivals = 0;  ///< The tickets that no tick has looked at.
  PoolKey key;

  std::int64_t ticked_at_ns = std::numeric_limits<std::int64_t>::min();
  /// Only while it sleeps.
  std::optional<Alarms::iterator> alarm;
  /// What its searches remember from tick to tick. Null while they remember nothing.
  std::unique_ptr<SearchMemory> memory;

  Bands bands;
};

/// Before a visit to the first of `pools`, begins to fetch the next few. A small pool is four
/// pointers deep, so each is fetched one pointer further than the one behind it.
void prefetch_next(std::span<Pool* const> pools);

/// Owns the pools, and knows which of them need a tick.
///
/// Between ticks every pool is either in `changed_` or in `alarms_`, so a tick never looks at a
/// sleeping pool. `wake` takes pools out of both, and each must then sleep, be put
/// back or be emptied.
class PoolTable {
 public:
  [[nodiscard]] Pool* find(const PoolKey& key) const { return find(key, key.hash()); }
  [[nodiscard]] Pool* find(const PoolKey& key, HashIndex::Hash hash) const;
  /// The pools that have ever been freed. While this stays the same, so does what `find` found.
  [[nodiscard]] std::uint64_t freed() const { return freed_; }

  /// Whether there are more pools than stay in the processor's cache.
  [[nodiscard]] bool is_large() const { return size() > 2048; }
  /// Begins to fetch the pools whose keys have these hashes.
  void prefetch(std::span<const HashIndex::Hash> hashes) const;

  /// `key` must be new. The pool starts out changed.
  Pool& add(const PoolKey& key);

  [[nodiscard]] Pool& operator[](PoolId id) { return *pools_[id]; }
  [[nodiscard]] std::size_t size() const { return by_key_.size(); }

  void count_in(Pool& pool, std::size_t players) {
    ++pool.tickets;
    ++pool.arrivals;
    pool.players += players;
    mark_changed(pool);
  }

  void mark_changed(Pool& pool) {
    if (!pool.changed) list_as_changed(pool);
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    for (const std::unique_ptr<Pool>& pool : pools_) {
      if (pool) visit(*pool);
    }
  }

  void mark_all_changed() {
    for_each([this](Pool& pool) { mark_changed(pool); });
  }

  /// Accounts for tickets that have left the pool's queues, and frees it if they were the last.
  void count_out(Pool& pool, std::size_t tickets, std::size_t players) {
    pool.tickets -= tickets;
    pool.players -= players;
    if (pool.tickets == 0) erase(pool);
  }

  /// Fills `awake` with the pools that changed or whose alarm has come, in the order of their keys.
  /// The caller tidies their bands. If they have over `most_arrivals`, it takes only as many as are
  /// needed to exceed that, and returns false.
  bool wake(std::int64_t now_ns, std::size_t most_arrivals, std::vector<Pool*>& awake);
  void sleep(Pool& pool, std::int64_t alarm_ns);
  /// For a pool whose tick was cut short.
  void put_back(Pool& pool) { list_as_changed(pool); }

  /// The earliest time at which `wake` would return a pool.
  [[nodiscard]] std::optional<std::int64_t> next_alarm_ns() const;

 private:
  /// The beginning of a pool's key, which spares most comparisons a look at the pool.
  struct Sorted {
    std::pair<std::uint32_t, std::uint64_t> prefix;
    Pool* pool;
  };

  void sort_by_key(std::vector<Pool*>& pools);
  void erase(Pool& pool);
  void list_as_changed(Pool& pool);
  void unlist(Pool& pool);

  std::vector<std::unique_ptr<Pool>> pools_;
  std::vector<PoolId> unused_ids_;
  HashIndex by_key_;
  std::uint64_t freed_ = 0;
  std::vector<PoolId> changed_;
  std::size_t next_to_wake_ = 0;               // A place in that, so that the pools take turns.
  std::vector<std::size_t> place_in_changed_;  // By pool id.
  Alarms alarms_;
  std::vector<Sorted> sorted_;
};

}  // namespace muster::buckets
