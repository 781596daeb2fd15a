#pragma once

#include <cstdint>

#include "buckets/record_store.hpp"
#include "matching/rules/rule.hpp"

namespace muster::matching {

/// A ticket with a place in a match, as the balancer sees it.
struct Party {
  /// The sum of its players' ratings, as the mode counts them.
  Points strength = 0;
  /// Null in a match of plain tickets that no search made. Then only size and strength matter.
  const TicketTerms* ticket = nullptr;
  buckets::Slot slot = buckets::no_slot;
  std::uint16_t team = 0;
  std::uint8_t seats = 0;
};

}  // namespace muster::matching
