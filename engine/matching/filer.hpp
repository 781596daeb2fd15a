#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/guessed_search.hpp"
#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"
#include "matching/tasks.hpp"

namespace muster::matching {

/// A ticket's entry, and the queue that it belongs in.
struct Filing {
  /// Field by field, so that nothing is copied through the stack.
  [[gnu::always_inline]] Filing(const Mode& mode, const TicketRecord& ticket, buckets::Slot slot,
                                buckets::Bands& pool)
      : entry{ticket.seniority(), ticket.rating, slot},
        bands{&pool},
        band{mode.band_of(ticket.rating, ticket.ignores_window)},
        size_or_kind{mode.drafts(ticket) ? mode.kind_of(ticket).key() : ticket.party_size} {}

  [[gnu::always_inline]] void push(buckets::BlockCache& memory) const {
    if (is_shelved()) return (*bands)[band].shelve(size_or_kind, entry, memory);
    (*bands)[band].push(size_or_kind, entry, memory);
  }
  /// It must have been pushed.
  [[nodiscard]] buckets::Queue& queue() const {
    return is_shelved() ? (*bands)[band].shelf(size_or_kind) : (*bands)[band].queue(size_or_kind);
  }
  /// A kind's `seats` and `players` are never 0, so its key is greater than any party size.
  [[nodiscard]] bool is_shelved() const { return size_or_kind > limits::party_size; }

  buckets::Entry entry;
  buckets::Bands* bands;
  buckets::BandKey band;
  std::uint32_t size_or_kind;
};

/// Puts admitted tickets into their queues, and takes withdrawn ones out. In a rush, another thread
/// does one batch while the owner admits the next.
///
/// Between `file` or `unfile` and `finish`, the bands of every pool and the queues' memory are the
/// filer's.
class Filer {
 public:
  Filer(const Tasks& tasks, buckets::BlockCache& queue_memory)
      : queue_memory_{queue_memory}, helper_{tasks} {}

  /// The tickets that are filed next have ids from `first` up to `end`.
  void expect(std::uint64_t first, std::uint64_t end) {
    first_id_ = first;
    end_id_ = end;
  }

  [[gnu::always_inline]] void file(const Mode& mode, const TicketRecord& ticket, buckets::Slot slot,
                                   buckets::Bands& bands) {
    // The other thread has these lines, and may be far away.
    buckets::prefetch_ahead_of<16>(&open_.arrivals.emplace_back(mode, ticket, slot, bands));
    if (open_.arrivals.size() == batch_items) hand_over();
  }
  void unfile(const Mode& mode, const TicketRecord& ticket, buckets::Bands& bands);

  /// Returns once all that is done.
  void finish();

 private:
  static constexpr std::size_t batch_items = 4096;

  struct Batch {
    std::vector<Filing> arrivals;
    std::vector<Filing> departures;  // Done last, as some may be among the arrivals.
  };

  void hand_over();
  void push(std::span<const Filing> arrivals);
  void put_away(Batch& batch);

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
