#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"
#include "matching/tasks.hpp"

namespace muster::matching {

/// Puts a ticket into its queue among `bands`.
inline void put_in_queue(const Mode& mode, const TicketRecord& ticket, buckets::Slot slot,
                         buckets::Bands& bands, std::pmr::memory_resource& memory) {
  buckets::Band& band = bands[mode.band_of(ticket.rating, ticket.ignores_window)];
  const buckets::Entry entry{ticket.seniority(), ticket.rating, slot};
  if (mode.drafts(ticket)) return band.shelve(mode.kind_of(ticket).key(), entry, memory);
  band.push(ticket.party_size, entry, memory);
}

/// Puts admitted tickets into their queues, in the order of admission. In a rush, another thread
/// files one batch while the owner admits the next.
///
/// Between `file` and `finish`, the bands of every pool and the queues' memory are the filer's.
class Filer {
 public:
  Filer(const Tasks& tasks, const std::vector<Mode>& modes, std::pmr::memory_resource& queue_memory)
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
  const std::vector<Mode>& modes_;
  std::pmr::memory_resource& queue_memory_;
  Tasks::Helper helper_;  // Last, so that it has finished before the rest is destroyed.
};

}  // namespace muster::matching
