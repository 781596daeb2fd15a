#pragma once

#include <bit>
#include <cstdint>

#include "buckets/bands.hpp"
#include "matching/rules/layout.hpp"
#include "matching/rules/roles.hpp"

namespace muster::matching {

/// What the tickets of one shelf have in common. So a search passes a whole shelf that it has no
/// use for, and a crowd of one role never hides another.
struct Kind {
  std::uint8_t seats = 0;  ///< A party that is not filled up takes its whole team.
  std::uint8_t players = 0;
  RoleSet roles = 0;  ///< Those that any of its seats can take.
  FactionSet factions = 0;

  [[nodiscard]] static Kind of(const buckets::KeyedQueue& keyed_queue) {
    return std::bit_cast<Kind>(keyed_queue.kind);
  }
  [[nodiscard]] buckets::KeyedQueue::Kind key() const {
    return std::bit_cast<buckets::KeyedQueue::Kind>(*this);
  }
};

}  // namespace muster::matching
