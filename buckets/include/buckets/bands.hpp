#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "buckets/hash_index.hpp"
#include "buckets/queue.hpp"

namespace muster::buckets {

/// Names a band within its pool. Bands are kept in the order of their keys.
using BandKey = std::uint32_t;

/// A queue of tickets that have more in common than their size. The caller says what.
struct KeyedQueue {
  using Key = std::uint64_t;

  Key key;
  Queue queue;
};

/// Tickets of nearly one rating, in a queue for each party size. Those that cannot be told apart by
/// their size alone are in keyed queues instead, and `queue` and `count` know nothing of them.
class alignas(cache_line_bytes) Band {
 public:
  explicit Band(BandKey key) : key_{key} {}

  [[nodiscard]] BandKey key() const { return key_; }
  void prefetch_key() const { prefetch(&key_); }

  /// These count a push that the caller then makes, and return its queue. If that is missing, they
  /// add it, which moves the others, or without `memory` return null and change nothing.
  [[nodiscard]] Queue* announce(std::size_t party_size, BlockCache* memory) {
    if (party_size <= largest_party_) return &count_push(queue(party_size));
    return memory != nullptr ? &count_push(add_queue(party_size, *memory)) : nullptr;
  }
  [[nodiscard]] Queue* announce_keyed(KeyedQueue::Key key, BlockCache* memory) {
    const auto at = static_cast<std::size_t>(first_keyed_from(key) - keyed_.begin());
    if (at < keys_.size() && keys_[at] == key) return &count_push(keyed_[at].queue);
    return memory != nullptr ? &count_push(add_keyed_queue(key, *memory)) : nullptr;
  }
  /// The queue must exist.
  [[nodiscard]] Queue& keyed_queue(KeyedQueue::Key key) { return first_keyed_from(key)->queue; }
  /// In the order of their keys. Some may be empty.
  [[nodiscard]] std::span<KeyedQueue> keyed_queues() { return keyed_; }
  [[nodiscard]] bool has_keyed() const {
    return std::ranges::any_of(keyed_, [](const KeyedQueue& each) { return !each.queue.empty(); });
  }

  /// `party_size` is from 1 to `largest_party()`.
  [[nodiscard]] Queue& queue(std::size_t party_size) { return queues_[party_size - 1]; }
  [[nodiscard]] std::span<Queue> queues() { return queues_; }
  [[nodiscard]] std::size_t largest_party() const { return largest_party_; }

  /// The number of tickets of `party_size`, which may be any size from 1.
  [[nodiscard]] std::size_t count(std::size_t party_size) const {
    return party_size <= largest_party_ ? queues_[party_size - 1].size() : 0;
  }
  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(queues_, &Queue::empty) && !has_keyed();
  }

  /// The keyed ones too.
  template <class Visit>
  void for_each_queue(const Visit& visit) {
    for (Queue& queue : queues_) visit(queue);
    for (KeyedQueue& keyed : keyed_) visit(keyed.queue);
  }

  /// The tickets that it has ever had. Unlike a count, it reads no queue.
  [[nodiscard]] std::size_t pushes() const { return pushes_; }
  /// The pushes that the caller has not yet dealt with.
  [[nodiscard]] std::size_t arrivals() const { return arrivals_; }
  void forget_arrivals(std::size_t most) {
    arrivals_ -= static_cast<std::uint32_t>(std::min(most, arrivals()));
  }

 private:
  Queue& add_queue(std::size_t party_size, BlockCache& memory);
  Queue& add_keyed_queue(KeyedQueue::Key key, BlockCache& memory);
  Queue& count_push(Queue& queue) {
    ++pushes_;
    ++arrivals_;
    return queue;
  }
  /// Counted, since a search among a few dozen would mispredict at each step.
  [[nodiscard]] LargeVector<KeyedQueue>::iterator first_keyed_from(KeyedQueue::Key key) {
    std::uint32_t before = 0;
    for (const KeyedQueue::Key other : keys_) before += other < key ? 1 : 0;
    return keyed_.begin() + before;
  }

  // These share no cache line with another band, which another thread may be filling.
  LargeVector<Queue> queues_;
  LargeVector<KeyedQueue> keyed_;
  std::vector<KeyedQueue::Key> keys_;  // Of those.
  std::size_t largest_party_ = 0;
  std::size_t pushes_ = 0;
  BandKey key_;
  std::uint32_t arrivals_ = 0;
};

/// The occupied bands of a pool. An unoccupied band costs nothing, whatever the range of ratings.
/// Different threads may work on different bands, as long as none adds one or calls `tidy`.
class Bands {
 public:
  /// Null if it is missing.
  [[nodiscard]] [[gnu::always_inline]] Band* find(BandKey key) {
    if (!shortcuts_.empty()) {
      Band& likely = bands_[shortcuts_[key / 2 % shortcut_count]];
      if (likely.key() == key) return &likely;
    }
    return look_up(key);
  }
  /// Adds the band if it is missing.
  [[nodiscard]] Band& operator[](BandKey key) {
    Band* const band = find(key);
    return band != nullptr ? *band : add(key);
  }

  /// Begins to fetch what `find` reads.
  void prefetch(BandKey key) const {
    if (!shortcuts_.empty()) return prefetch_object(bands_[shortcuts_[key / 2 % shortcut_count]]);
    for (const Band& band : bands_) band.prefetch_key();
  }

  /// Drops the empty bands, and puts those added since the last call in their places.
  void tidy();

  /// In the order of their keys, as of the last `tidy`.
  [[nodiscard]] std::span<Band> all() { return bands_; }

 private:
  static constexpr std::size_t few = 16;
  static constexpr std::size_t shortcut_count = 512;

  Band* look_up(BandKey key);
  Band& add(BandKey key);
  void index_all();
  void index(std::size_t position);

  std::vector<Band> bands_;
  // Both are empty while there are few bands.
  HashIndex positions_;
  // By the low bits of a key, the position of one such band. Bit 0 is left out, as most keys are
  // even.
  std::vector<HashIndex::Value> shortcuts_;
};

}  // namespace muster::buckets
