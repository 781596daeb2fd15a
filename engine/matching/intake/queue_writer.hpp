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
        has_lists{ticket.has_avoid_lists},
        size_or_kind{mode.is_plain(ticket) ? ticket.party_size : mode.kind_of(ticket).key()} {}

  void push(buckets::BlockCache& memory) const { push_to(*announce_in((*bands)[band], &memory)); }
  /// The first half of a push. Null, with nothing changed, if the queue is missing.
  [[nodiscard]] [[gnu::always_inline]] buckets::Queue* announce() const {
    buckets::Band* const found = bands->find(band);
    return found != nullptr ? announce_in(*found, nullptr) : nullptr;
  }
  [[nodiscard]] buckets::Queue* announce_in(buckets::Band& its_band,
                                            buckets::BlockCache* memory) const {
    return is_keyed() ? its_band.announce_keyed(size_or_kind, memory)
                      : its_band.announce(size_or_kind, memory);
  }
  /// The second half. A queue is marked if some of its tickets may have avoid lists.
  [[gnu::always_inline]] void push_to(buckets::Queue& queue) const {
    queue.push(entry);
    if (has_lists) queue.mark();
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
  bool has_lists;
  buckets::KeyedQueue::Key size_or_kind;
};

/// Puts admitted tickets into their queues, and takes withdrawn ones out. In a rush, another thread
/// does one batch while the owner admits the next.
///
/// Between `add` or `remove` and `finish`, the bands of every pool and the queues' memory are the
/// writer's, and it reads the records that were added.
class QueueWriter {
 public:
  QueueWriter(const std::vector<Mode>& modes, const Tasks& tasks, buckets::BlockCache& queue_memory)
      : modes_{modes}, queue_memory_{queue_memory}, helper_{tasks} {}

  /// The tickets that are added next have ids from `first` up to `end`.
  void expect(std::uint64_t first, std::uint64_t end) {
    first_id_ = first;
    end_id_ = end;
  }

  [[gnu::always_inline]] void add(TicketId id, const TicketRecord& ticket, buckets::Slot slot,
                                  buckets::Bands& bands) {
    least_unwritten_ = std::min(least_unwritten_, id);
    Addition& addition = open_.additions.emplace_back();
    addition.ticket = &ticket;
    addition.bands = &bands;
    addition.slot = slot;
    buckets::prefetch_ahead_of<16>(&addition);  // The other thread has these lines.
    if (open_.additions.size() == batch_items) hand_over();
  }
  /// It does not read the record after this.
  void remove(const TicketRecord& ticket, buckets::Bands& bands);

  /// Returns once all that is done.
  void finish();

 private:
  static constexpr std::size_t batch_items = 4096;

  static constexpr TicketId no_ticket{~std::uint64_t{0}};

  struct Addition {
    const TicketRecord* ticket;
    buckets::Bands* bands;
    buckets::Slot slot;
  };
  struct Batch {
    std::vector<Addition> additions;
    std::vector<Placement> departures;
  };

  [[nodiscard]] const Mode& mode_of(const TicketRecord& ticket) const {
    return modes_[static_cast<std::size_t>(ticket.mode)];
  }
  void hand_over();
  void write(Batch& batch);
  void place(std::span<const Addition> additions, std::size_t count);
  void push_placements();
  void erase(std::span<const Placement> departures);

  Batch open_;
  bool has_handed_over_ = false;          // Since the last `finish`.
  TicketId least_unwritten_ = no_ticket;  // Of those added since then.
  std::uint64_t first_id_ = 0;
  std::uint64_t end_id_ = 0;
  // The other thread reads these, so they keep clear of what the owner writes.
  alignas(buckets::cache_line_bytes) Batch handed_over_;
  std::vector<Placement> placements_;
  std::vector<buckets::Queue*> queues_;
  const std::vector<Mode>& modes_;
  buckets::BlockCache& queue_memory_;
  Tasks::Helper helper_;  // Last, so that it has finished before the rest is destroyed.
};

}  // namespace muster::matching
