#pragma once

#include <cstdint>
#include <cstring>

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
  std::uint16_t headcounts : 15 = 0;  ///< See `Headcounts`.
  /// Its own players break a bound for good, so only a running match that breaks it too can take
  /// it.
  bool is_barred : 1 = false;

  [[nodiscard]] static Kind of(buckets::KeyedQueue::Key key) {
    Kind kind;
    std::memcpy(static_cast<void*>(&kind), &key, sizeof kind);
    return kind;
  }
  [[nodiscard]] buckets::KeyedQueue::Key key() const {
    buckets::KeyedQueue::Key key = 0;
    std::memcpy(&key, this, sizeof *this);
    return key;
  }
};

}  // namespace muster::matching
