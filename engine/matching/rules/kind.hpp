#pragma once

#include <bit>
#include <cstdint>

#include "buckets/bands.hpp"

namespace muster::matching {

/// A bit for each role of a mode, in the order of its rules.
using RoleSet = std::uint8_t;
/// A bit for each named faction of a mode. Where there are none, the first stands for every team.
using FactionSet = std::uint8_t;

/// What the tickets of one queue have in common, and what counting knows of them. So a search
/// passes over a queue that it has no use for, and a crowd of one role never hides another.
struct Kind {
  std::uint8_t seats = 0;  ///< A party with `no_fill` takes its whole team.
  std::uint8_t players = 0;
  RoleSet roles = 0;  ///< Those that any of its seats can take.
  FactionSet factions = 0;

  [[nodiscard]] static Kind of(const buckets::KeyedQueue& queue) {
    return std::bit_cast<Kind>(queue.key);
  }
  [[nodiscard]] buckets::KeyedQueue::Key key() const {
    return std::bit_cast<buckets::KeyedQueue::Key>(*this);
  }
};

}  // namespace muster::matching
