#pragma once

#include "buckets/bands.hpp"
#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"

namespace muster::matching {

/// A ticket's entry, and the queue that it belongs in.
struct Placement {
  Placement() = default;
  Placement(const Mode& mode, const TicketRecord& ticket, buckets::Slot slot, buckets::Bands& pool)
      : bands{&pool} {
    set_but_for_kind(mode, ticket, slot);
    set_kind(mode, ticket);
  }

  /// Field by field, so that nothing is copied through the stack.
  [[gnu::always_inline]] void set_but_for_kind(const Mode& mode, const TicketRecord& ticket,
                                               buckets::Slot slot) {
    entry.seniority = ticket.seniority();
    entry.rating = ticket.rating;
    entry.slot = slot;
    band = mode.band_of(ticket.rating, ticket.ignores_window);
    has_lists = ticket.has_avoid_lists;
  }
  /// The record must be followed by its values.
  [[gnu::always_inline]] void set_kind(const Mode& mode, const TicketRecord& ticket) {
    size_or_kind = mode.is_plain(ticket) ? ticket.party_size : mode.kind_of(ticket).key();
  }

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
  buckets::Bands* bands = nullptr;
  buckets::KeyedQueue::Key size_or_kind = 0;
  buckets::BandKey band = 0;
  bool has_lists = false;
  /// Whether other tasks fill other bands of its pool, so that none may add a band.
  bool shares_pool = false;
};

}  // namespace muster::matching
