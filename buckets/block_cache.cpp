#include "buckets/block_cache.hpp"

#include <cassert>
#include <functional>
#include <new>
#include <utility>

namespace muster::buckets {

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
    freed_[bytes].push_back(block);
  }
}

}  // namespace muster::buckets
