#include "buckets/block_cache.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <functional>
#include <new>
#include <utility>

namespace muster::buckets {

std::size_t BlockCache::capacity_after(std::size_t size) const {
  constexpr std::size_t telling_size = 32;
  if (done_ == 0 || size < telling_size) return std::max<std::size_t>(2 * size, 2);
  const auto now = static_cast<double>(size);
  // The queue's share of the rush so far, plus two standard deviations.
  const double likely =
      (now + 2 * std::sqrt(now)) * static_cast<double>(to_come_) / static_cast<double>(done_);
  // A small queue is a poor sample, and a rush need not be well mixed.
  const auto more = std::min(static_cast<std::size_t>(likely), to_come_);
  const std::size_t wanted = size + (more > 24 * size ? 7 * size : std::max(more, size / 4));
  // Sixteen sizes to each doubling, so that a freed block is likely to be asked for again.
  const std::size_t step = std::max<std::size_t>(std::bit_floor(wanted) / 16, 1);
  return (wanted + step - 1) / step * step;
}

void* BlockCache::do_allocate(std::size_t bytes, [[maybe_unused]] std::size_t alignment) {
  assert(alignment <= alignof(void*) && bytes % alignof(void*) == 0);
  if (const auto freed = freed_.find(bytes); freed != freed_.end() && !freed->second.empty()) {
    void* const block = freed->second.back();
    freed->second.pop_back();
    return block;
  }
  if (bytes > prepared_.size() - used_bytes_) return ::operator new(bytes);
  return &prepared_[std::exchange(used_bytes_, used_bytes_ + bytes)];
}

void BlockCache::do_deallocate(void* block, std::size_t bytes, std::size_t /*alignment*/) {
  const std::less<> is_before;
  if (is_before(block, prepared_.data()) || !is_before(block, prepared_.data() + used_bytes_)) {
    ::operator delete(block);
  } else {
    const std::scoped_lock lock{freeing_};
    freed_[bytes].push_back(block);
  }
}

}  // namespace muster::buckets
