#pragma once

#include <cstddef>
#include <map>
#include <memory_resource>
#include <mutex>
#include <vector>

#include "buckets/large_memory.hpp"

namespace muster::buckets {

/// Memory for queues that was touched in advance, because a page fault costs as much as admitting
/// twenty tickets. A freed block of it is kept for the next request of its size, and there are
/// about a hundred sizes. Beyond it, blocks come from `operator new`. One thread at a time,
/// except that several may free at once while none allocates.
class BlockCache final : public std::pmr::memory_resource {
 public:
  explicit BlockCache(std::size_t prepared_bytes) : prepared_(prepared_bytes) {}

  /// Says how far a rush has come, in tickets, or with zeros that there is none.
  void set_rush(std::size_t done, std::size_t to_come) {
    done_ = done;
    to_come_ = to_come;
  }
  /// The next capacity for a queue that is full at `size`. In a rush it is what the queue is likely
  /// to end with, which halves the memory that doubling takes, and spares the copying.
  [[nodiscard]] std::size_t capacity_after(std::size_t size) const;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  LargeVector<std::byte> prepared_;
  std::size_t used_bytes_ = 0;
  std::size_t done_ = 0;
  std::size_t to_come_ = 0;
  std::map<std::size_t, std::vector<void*>> freed_;  // By size.
  std::mutex freeing_;
};

}  // namespace muster::buckets
