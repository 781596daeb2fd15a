#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <vector>

#include "buckets/large_memory.hpp"

namespace muster::buckets {

/// Memory for queues that spares them page faults, each of which costs as much as admitting fifty
/// tickets. Any thread may allocate and free.
///
/// The first blocks come from memory that was touched in advance. A freed block of that is kept for
/// the next request of its size, and there are about a hundred sizes. Beyond it, the large blocks
/// of a rush that needs far more come from *slabs* of huge pages, and all others from `operator
/// new`.
class BlockCache final : public std::pmr::memory_resource {
 public:
  explicit BlockCache(std::size_t prepared_bytes) : prepared_(prepared_bytes) {}

  /// Says that a rush is under way, whose tickets have ids from `first` up to `end`, or with zeros
  /// that there is none. Only while no other thread uses the cache.
  void set_rush(std::uint64_t first, std::uint64_t end) {
    first_id_ = first;
    end_id_ = end;
  }
  /// The next capacity for a queue that is full at `size` when the ticket `id` comes. In a rush it
  /// is what the queue is likely to end with, which halves the memory that doubling takes, and
  /// spares the copying.
  [[nodiscard]] std::size_t capacity_after(std::size_t size, std::uint64_t id) const;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  struct Slab {
    std::unique_ptr<std::byte, decltype(&free_large)> memory;
    std::size_t bytes = 0;
    std::size_t blocks = 0;  // It is freed with the last of these.
  };

  [[nodiscard]] void* take_prepared(std::size_t bytes);
  [[nodiscard]] void* take_from_slab(std::size_t bytes);
  [[nodiscard]] bool return_to_slab(const std::byte* block);

  LargeVector<std::byte> prepared_;
  std::uint64_t first_id_ = 0;
  std::uint64_t end_id_ = 0;

  alignas(cache_line_bytes) std::mutex mutex_;  // For all that follows.
  std::size_t used_bytes_ = 0;
  std::map<std::size_t, std::vector<void*>> freed_;  // By size.
  std::map<const std::byte*, Slab, std::greater<>> slabs_;
  Slab* open_slab_ = nullptr;
  std::size_t used_of_open_slab_ = 0;
};

}  // namespace muster::buckets
