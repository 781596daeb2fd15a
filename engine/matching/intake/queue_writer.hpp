#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/guessed_search.hpp"
#include "buckets/record_store.hpp"
#include "machine/tasks.hpp"
#include "matching/rules/mode.hpp"

namespace muster::matching {

/// A ticket's entry, and the queue that it belongs in.
struct Placement {
  /// Field by field, so that nothing is copied through the stack.
  [[gnu::always_inline]] Placement(const Mode& mode, const TicketRecord& ticket, buckets::Slot slot,
                                   buckets::Bands& pool)
      : entry{ticket.seniority(), ticket.rating, slot},
        bands{&pool},
        band{mode.band_of(ticket.rating, ticket.ignores_window)},
        size_or_kind{mode.is_plain(ticket) ? ticket.party_size : mode.kind_of(ticket).key()} {}

  [[gnu::always_inline]] void push(buckets::BlockCache& memory) const {
    if (is_keyed()) return (*bands)[band].push_keyed(size_or_kind, entry, memory);
    (*bands)[band].push(size_or_kind, entry, memory);
  }
  /// It must have been pushed.
  [[nodiscard]] buckets::Queue& queue() const {
    return is_keyed() ? (*bands)[band].keyed_queue(size_or_kind)
                      : (*bands)[band].queue(size_or_kind);
  }
  /// A kind's `seats` and `players` are never 0, so its key is greater than any party size.
  [[nodiscard]] bool is_keyed() const { return size_or_kind > limits::party_size; }

  buckets::Entry entry;
  buckets::Bands* bands;
  buckets::BandKey band;
  buckets::KeyedQueue::Key size_or_kind;
};

/// Puts admitted tickets into their queues, and takes withdrawn ones out. In a rush, another thread
/// does one batch while the owner admits the next.
///
/// Between `add` or `remove` and `finish`, the bands of every pool and the queues' memory are the
/// writer's.
class QueueWriter {
 public:
  QueueWriter(const Tasks& tasks, buckets::BlockCache& queue_memory)
      : queue_memory_{queue_memory}, helper_{tasks} {}

  /// The tickets that are added next have ids from `first` up to `end`.
  void expect(std::uint64_t first, std::uint64_t end) {
    first_id_ = first;
    end_id_ = end;
  }

  [[gnu::always_inline]] void add(const Mode& mode, const TicketRecord& ticket, buckets::Slot slot,
                                  buckets::Bands& bands) {
    // The other thread has these lines, and may be far away.
    buckets::prefetch_ahead_of<16>(&open_.arrivals.emplace_back(mode, ticket, slot, bands));
    if (open_.arrivals.size() == batch_items) hand_over();
  }
  void remove(const Mode& mode, const TicketRecord& ticket, buckets::Bands& bands);

  /// Returns once all that is done.
  void finish();

 private:
  static constexpr std::size_t batch_items = 4096;

  struct Batch {
    std::vector<Placement> arrivals;
    std::vector<Placement> departures;  // Done last, as some may be among the arrivals.
  };

  void hand_over();
  void push(std::span<const Placement> arrivals);
  void write(Batch& batch);

  Batch open_;
  bool has_handed_over_ = false;  // Since the last `finish`.
  std::uint64_t first_id_ = 0;
  std::uint64_t end_id_ = 0;
  // The other thread reads these, so they keep clear of what the owner writes.
  alignas(buckets::cache_line_bytes) Batch handed_over_;
  std::vector<buckets::Queue*> queues_;
  buckets::BlockCache& queue_memory_;
  Tasks::Helper helper_;  // Last, so that it has finished before the rest is destroyed.
};

}  // namespace muster::matching
