#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/record_store.hpp"
#include "matching/mode.hpp"
#include "matching/tasks.hpp"

namespace muster::matching {

/// Puts admitted tickets into their queues, in the order of admission. In a rush, another thread
/// files one batch while the owner admits the next.
///
/// Between `file` and `finish`, the bands of every pool and the queues' memory are the filer's, and
/// the records must not move.
class Filer {
 public:
  Filer(const Tasks& tasks, std::span<const Mode> modes, std::pmr::memory_resource& queue_memory)
      : modes_{modes}, queue_memory_{queue_memory}, helper_{tasks} {}

  void file(const TicketRecord& ticket, buckets::Slot slot, buckets::Bands& bands) {
    buckets::prefetch_ahead_of(&arriving_.emplace_back(Item{&ticket, &bands, slot}));
    if (arriving_.size() == batch_items) hand_over();
  }

  /// Returns once every ticket is in its queue.
  void finish();

 private:
  static constexpr std::size_t batch_items = 4096;

  struct Item {
    const TicketRecord* ticket;
    buckets::Bands* bands;
    buckets::Slot slot;
  };

  void hand_over();
  void put_away(std::vector<Item>& items);

  std::vector<Item> arriving_;
  // The other thread reads these, so they keep clear of what the owner writes.
  alignas(buckets::cache_line_bytes) std::vector<Item> handed_over_;
  const std::span<const Mode> modes_;
  std::pmr::memory_resource& queue_memory_;
  Tasks::Helper helper_;  // Last, so that it has finished before the rest is destroyed.
};

}  // namespace muster::matching
