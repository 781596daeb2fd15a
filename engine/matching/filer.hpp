#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "buckets/bands.hpp"
#include "matching/tasks.hpp"

namespace muster::matching {

/// Puts admitted tickets into their queues, in the order of admission. In a rush, another thread
/// files one batch while the owner admits the next.
///
/// Between `file` and `finish`, the bands of every pool and the queues' memory are the filer's.
class Filer {
 public:
  struct Item {
    buckets::Bands* bands;
    buckets::Entry entry;
    buckets::BandKey band;
    std::uint32_t party_size;
  };

  Filer(const Tasks& tasks, std::pmr::memory_resource& queue_memory)
      : queue_memory_{queue_memory}, helper_{tasks} {}

  void file(const Item& item) {
    buckets::prefetch_ahead_of(&arriving_.emplace_back(item));
    if (arriving_.size() == batch_items) hand_over();
  }

  /// Returns once every ticket is in its queue.
  void finish();

 private:
  static constexpr std::size_t batch_items = 4096;

  void hand_over();
  void put_away(std::vector<Item>& items);

  std::pmr::memory_resource& queue_memory_;
  std::vector<Item> arriving_;
  alignas(buckets::cache_line_bytes) std::vector<Item> handed_over_;
  Tasks::Helper helper_;  // Last, so that it has finished before the rest is destroyed.
};

}  // namespace muster::matching
