#include "buckets/hash_index.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

namespace muster::buckets {

void HashIndex::reserve(std::size_t count) {
  constexpr std::size_t least_capacity = cache_line_bytes / sizeof(Entry);
  const std::size_t capacity = std::bit_ceil(std::max(2 * count, least_capacity));
  if (capacity <= entries_.size()) return;
  if (capacity > std::numeric_limits<Hash>::max()) throw std::bad_alloc{};
  const LargeVector<Entry> old = std::exchange(entries_, LargeVector<Entry>(capacity));
  mask_ = capacity - 1;
  shift_ = std::numeric_limits<Hash>::digits - std::countr_zero(capacity);
  size_ = 0;
  for (const Entry& entry : old) {
    if (entry.value != none) insert(entry.hash, entry.value);
  }
}

void HashIndex::clear() {
  std::ranges::fill(entries_, Entry{});
  size_ = 0;
}

}  // namespace muster::buckets
