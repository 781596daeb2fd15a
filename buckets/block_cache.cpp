#include "buckets/block_cache.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <functional>
#include <new>
#include <utility>

#include "buckets/queue.hpp"

namespace muster::buckets {
namespace {

/// In a rush, smaller blocks are so many that threads would queue for the lock.
constexpr std::size_t least_block_in_a_rush = 512;
constexpr std::size_t slab_bytes = std::size_t{8} << 20U;

}  // namespace

std::size_t BlockCache::capacity_after(std::size_t size, std::uint64_t id) const {
  constexpr std::size_t telling_size = 32;
  if (id <= first_id_ || id >= end_id_ || size < 2) return std::max<std::size_t>(2 * size, 2);
  if (size < telling_size) return std::min(4 * size, telling_size);
  const std::size_t to_come = end_id_ - id;
  const auto now = static_cast<double>(size);
  // The queue's share of the rush so far, plus two standard deviations.
  const double likely = (now + 2 * std::sqrt(now)) * static_cast<double>(to_come) /
                        static_cast<double>(id - first_id_);
  // A small queue is a poor sample, and a rush need not be well mixed.
  const auto more = std::min(static_cast<std::size_t>(likely), to_come);
  const std::size_t wanted = size + (more > 24 * size ? 7 * size : std::max(more, size / 4));
  // Sixteen sizes to each doubling, so that a freed block is likely to be asked for again.
  const std::size_t step = std::max<std::size_t>(std::bit_floor(wanted) / 16, 1);
  return (wanted + step - 1) / step * step;
}

void* BlockCache::do_allocate(std::size_t bytes, [[maybe_unused]] std::size_t alignment) {
  assert(alignment <= alignof(void*) && bytes % alignof(void*) == 0);
  if (end_id_ == 0 ? !prepared_.empty() : bytes >= least_block_in_a_rush) {
    const std::scoped_lock lock{mutex_};
    if (void* const block = take_prepared(bytes)) return block;
    if ((end_id_ - first_id_) * sizeof(Entry) > prepared_.size() + slab_bytes)
      return take_from_slab(bytes);
  }
  return ::operator new(bytes);
}

void BlockCache::do_deallocate(void* block, std::size_t bytes, std::size_t /*alignment*/) {
  const std::less<> is_before;
  if (!is_before(block, prepared_.data()) && is_before(block, std::to_address(prepared_.end()))) {
    const std::scoped_lock lock{mutex_};
    freed_[bytes].push_back(block);
  } else if (bytes < least_block_in_a_rush || !return_to_slab(static_cast<std::byte*>(block))) {
    ::operator delete(block);
  }
}

void* BlockCache::take_prepared(std::size_t bytes) {
  if (const auto freed = freed_.find(bytes); freed != freed_.end() && !freed->second.empty()) {
    void* const block = freed->second.back();
    freed->second.pop_back();
    return block;
  }
  if (bytes > prepared_.size() - used_bytes_) return nullptr;
  return &prepared_[std::exchange(used_bytes_, used_bytes_ + bytes)];
}

void* BlockCache::take_from_slab(std::size_t bytes) {
  if (open_slab_ == nullptr || bytes > open_slab_->bytes - used_of_open_slab_) {
    const std::size_t size = std::max(bytes, slab_bytes);
    Slab slab{{static_cast<std::byte*>(allocate_large(size)), free_large}, size};
    const std::byte* const begin = slab.memory.get();
    open_slab_ = &slabs_.emplace(begin, std::move(slab)).first->second;
    used_of_open_slab_ = 0;
  }
  ++open_slab_->blocks;
  return open_slab_->memory.get() + std::exchange(used_of_open_slab_, used_of_open_slab_ + bytes);
}

// False if the block is in none.
bool BlockCache::return_to_slab(const std::byte* block) {
  const std::scoped_lock lock{mutex_};
  const auto slab = slabs_.lower_bound(block);
  if (slab == slabs_.end() || !std::less{}(block, slab->first + slab->second.bytes)) return false;
  if (--slab->second.blocks == 0) {
    if (open_slab_ == &slab->second) open_slab_ = nullptr;
    slabs_.erase(slab);
  }
  return true;
}

}  // namespace muster::buckets
