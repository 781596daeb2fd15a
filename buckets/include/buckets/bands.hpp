#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "buckets/hash_index.hpp"
#include "buckets/queue.hpp"

namespace muster::buckets {

/// Names a band within its pool. Bands are kept in the order of their keys.
using BandKey = std::uint32_t;

/// Tickets of nearly one rating, in a queue for each party size.
class Band {
 public:
  explicit Band(BandKey key) : key_{key} {}

  [[nodiscard]] BandKey key() const { return key_; }

  void push(std::size_t party_size, const Entry& entry, std::pmr::memory_resource& memory) {
    for (; largest_party_ < party_size; ++largest_party_) queues_.emplace_back(memory);
    queue(party_size).push(entry);
    has_arrivals_ = true;
  }

  /// `party_size` is from 1 to `largest_party()`.
  [[nodiscard]] Queue& queue(std::size_t party_size) { return queues_[party_size - 1]; }
  [[nodiscard]] std::span<Queue> queues() { return queues_; }
  [[nodiscard]] std::size_t largest_party() const { return largest_party_; }

  /// The number of tickets of `party_size`, which may be any size from 1.
  [[nodiscard]] std::size_t count(std::size_t party_size) const {
    return party_size <= largest_party_ ? queues_[party_size - 1].size() : 0;
  }
  [[nodiscard]] bool empty() const { return std::ranges::all_of(queues_, &Queue::empty); }

  [[nodiscard]] bool has_arrivals() const { return has_arrivals_; }
  void forget_arrivals() { has_arrivals_ = false; }

 private:
  std::vector<Queue> queues_;
  std::size_t largest_party_ = 0;
  BandKey key_;
  bool has_arrivals_ = false;
};

/// The occupied bands of a pool. An unoccupied band costs nothing, whatever the range of ratings.
/// Different threads may work on different bands, as long as none adds one or calls `tidy`.
class Bands {
 public:
  /// Adds the band if it is missing.
  [[nodiscard]] Band& operator[](BandKey key) {
    const auto position =
        positions_.find(hash_small_key(key), [](HashIndex::Value /*only hit*/) { return true; });
    return position == HashIndex::none ? add(key) : bands_[position];
  }

  /// Drops the empty bands, and puts those added since the last call in their places.
  void tidy();

  /// In the order of their keys, as of the last `tidy`.
  [[nodiscard]] std::span<Band> all() { return bands_; }

 private:
  Band& add(BandKey key);

  std::vector<Band> bands_;
  HashIndex positions_;
};

}  // namespace muster::buckets
