#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "buckets/large_memory.hpp"

namespace muster::buckets {

/// Spreads every bit of `key` over the result, so that sequential keys and keys that share their
/// low bits do not cluster.
[[nodiscard]] constexpr std::uint32_t hash_key(std::uint64_t key) {
  constexpr std::uint64_t odd_multiplier = 0x9E37'79B9'7F4A'7C15;  // 2^64 over the golden ratio.
  key = (key ^ (key >> 32U)) * odd_multiplier;
  key = (key ^ (key >> 29U)) * odd_multiplier;
  return static_cast<std::uint32_t>(key >> 32U);
}

/// For keys that are mostly consecutive, which it spreads with hardly a collision. No two keys have
/// the same result.
[[nodiscard]] constexpr std::uint32_t hash_small_key(std::uint32_t key) {
  return key * 0x9E37'79B9U;
}

/// Maps hashes to 32-bit values, by linear probing in a table that is at most half full.
///
/// Keys stay with the caller, who confirms each hit. That keeps an entry at 8 bytes, and lets the
/// table grow and erase without reading any key. Erasing leaves no tombstone.
class HashIndex {
 public:
  using Hash = std::uint32_t;
  using Value = std::uint32_t;
  static constexpr Value none = std::numeric_limits<Value>::max();

  HashIndex() { reserve(1); }

  void reserve(std::size_t count);
  void clear();

  /// The value stored under `hash` for which `confirm(value)` holds, or `none`.
  template <class Confirm>
  [[nodiscard]] Value find(Hash hash, const Confirm& confirm) const {
    return entries_[probe(hash, confirm)].value;
  }

  /// Inserts the pair, unless `find` would find something.
  template <class Confirm>
  bool try_insert(Hash hash, Value value, const Confirm& confirm) {
    if (2 * size_ > mask_) [[unlikely]] {
      reserve(size_ + 1);
    }
    Entry& entry = entries_[probe(hash, confirm)];
    if (entry.value != none) return false;
    entry = {hash, value};
    ++size_;
    return true;
  }

  void insert(Hash hash, Value value) {
    try_insert(hash, value, [](Value /*other*/) { return false; });
  }

  /// The pair must be present.
  void erase(Hash hash, Value value) {
    std::size_t hole = probe(hash, [value](Value other) { return other == value; });
    assert(entries_[hole].value == value);
    // A later entry of the run moves into the hole unless that would put it before its home.
    for (std::size_t at = next(hole); entries_[at].value != none; at = next(at)) {
      if (((at - home_of(entries_[at].hash)) & mask_) >= ((at - hole) & mask_)) {
        entries_[hole] = entries_[at];
        hole = at;
      }
    }
    entries_[hole] = {};
    --size_;
  }

  void prefetch(Hash hash) const { buckets::prefetch(&entries_[home_of(hash)]); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return entries_.size(); }

 private:
  struct Entry {
    Hash hash = 0;
    Value value = none;
  };

  [[nodiscard]] std::size_t home_of(Hash hash) const { return hash >> shift_; }
  [[nodiscard]] std::size_t next(std::size_t at) const { return (at + 1) & mask_; }

  // The place of the confirmed hit, or else the empty one that ends the run.
  template <class Confirm>
  [[nodiscard]] std::size_t probe(Hash hash, const Confirm& confirm) const {
    std::size_t at = home_of(hash);
    for (; entries_[at].value != none; at = next(at)) {
      if (entries_[at].hash == hash && confirm(entries_[at].value)) break;
    }
    return at;
  }

  LargeVector<Entry> entries_;
  std::size_t mask_ = 0;
  std::size_t size_ = 0;
  int shift_ = 0;
};

}  // namespace muster::buckets
