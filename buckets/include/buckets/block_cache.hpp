#pragma once

#include <cstddef>
#include <map>
#include <memory_resource>
#include <vector>

#include "buckets/large_memory.hpp"

namespace muster::buckets {

/// Memory for queues that was touched in advance, because a page fault costs as much as admitting
/// twenty tickets. A freed block of it is kept for the next request of its size; vectors grow by
/// doubling, so there are a few dozen sizes. Beyond it, blocks come from `operator new`.
/// One thread at a time.
class BlockCache final : public std::pmr::memory_resource {
 public:
  explicit BlockCache(std::size_t prepared_bytes) : prepared_(prepared_bytes) {}

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  LargeVector<std::byte> prepared_;
  std::size_t used_bytes_ = 0;
  std::map<std::size_t, std::vector<void*>> freed_;  // By size.
};

}  // namespace muster::buckets
