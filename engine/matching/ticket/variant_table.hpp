#pragma once

#include <unordered_map>
#include <vector>

#include "buckets/record_store.hpp"
#include "muster/types.hpp"

namespace muster::matching {

/// A ticket that may play in several modes, or whose rating depends on its roles, waits as several
/// *variants*. Each is a record with one mode and one rating, so a search takes it for any other
/// ticket. The *original* is in the indexes, in the journal and in events, but in no queue.
struct Variants {
  buckets::Slot original = buckets::no_slot;
  /// In order of preference. One leaves when its mode's `max_wait` is over.
  std::vector<buckets::Slot> waiting{};
  /// The one that has a match or, once none waits, that was the last to leave.
  buckets::Slot chosen = buckets::no_slot;
};

/// Only the owner changes it, and never during a search.
using VariantTable = std::unordered_map<TicketId, Variants>;

}  // namespace muster::matching
