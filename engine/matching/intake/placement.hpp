#pragma once

#include "buckets/bands.hpp"
#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"

namespace muster::matching {

/// Where a ticket waits. A plain one is queued by its size, and any other by its kind. A queue is
/// marked if some of its tickets may have avoid lists.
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
    filing.entry.seniority = ticket.seniority();
    filing.entry.rating = ticket.rating;
    filing.entry.slot = slot;
    filing.band = mode.band_of(ticket.rating, ticket.ignores_window);
    filing.marks_queue = ticket.has_avoid_lists;
  }
  /// The record must be followed by its values.
  [[gnu::always_inline]] void set_kind(const Mode& mode, const TicketRecord& ticket) {
    // A kind's `seats` and `players` are never 0, so its key has over one byte.
    filing.size_or_key = mode.is_plain(ticket) ? ticket.party_size : mode.kind_of(ticket).key();
  }

  void push(buckets::BlockCache& memory) const { bands->push(filing, memory); }

  [[no_unique_address]] buckets::EntryToFile filing;
  /// Whether other tasks fill other bands of its pool, so that none may add a band.
  bool shares_pool = false;
  buckets::Bands* bands = nullptr;
};

}  // namespace muster::matching
