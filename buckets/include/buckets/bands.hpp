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

/// A ticket's entry, and the queue that it belongs in.
struct EntryToFile {
  Entry entry;
  KeyedQueue::Key size_or_key = 0;  ///< A key must be over 255.
  BandKey band = 0;
  bool marks_queue = false;
  bool is_arrival = true;  ///< For its band and its queue: no tick has seen it yet.

  [[nodiscard]] bool is_keyed() const { return size_or_key > UINT8_MAX; }
  [[gnu::always_inline]] void push_to(Queue& queue) const {
    queue.push(entry);
    if (marks_queue) queue.mark();
  }
};

/// Tickets of nearly one rating, in a queue for each party size. Those that cannot be told apart by
/// their size alone are in keyed queues instead, and `queue` and `count` know nothing of them.
class alignas(cache_line_bytes) Band {
 public:
  explicit Band(BandKey key) : key_{key} {}

  [[nodiscard]] BandKey key() const { return key_; }
  void prefetch_key() const { prefetch(&key_); }
  /// Makes it a new band that has the old one's memory.
  void reuse_as(BandKey key);

  /// Counts a push that the caller then makes, and returns its queue. Null, with nothing changed,
  /// if that is missing.
  [[nodiscard]] [[gnu::always_inline]] Queue* announce(const EntryToFile& filing) {
    Queue* const found = find(filing);
    if (found != nullptr) count_push();
    return found;
  }
  /// It adds the queue if that is missing, which moves the others.
  void push(const EntryToFile& filing, BlockCache& memory);
  [[nodiscard]] [[gnu::always_inline]] Queue* find(const EntryToFile& filing) {
    if (!filing.is_keyed())
      return filing.size_or_key <= largest_party_ ? &queue(filing.size_or_key) : nullptr;
    // Counted, since a search among a few dozen would mispredict at each step.
    std::size_t at = 0;
    for (const KeyedQueue::Key other : keys_) at += other < filing.size_or_key ? 1 : 0;
    return at < keys_.size() && keys_[at] == filing.size_or_key ? &keyed_[at].queue : nullptr;
  }

  /// In the order of their keys. Some may be empty.
  [[nodiscard]] std::span<KeyedQueue> keyed_queues() { return keyed_; }
  [[nodiscard]] bool has_keyed() const {
    return std::ranges::any_of(keyed_, [](const KeyedQueue& each) { return !each.queue.empty(); });
  }

  /// `party_size` is from 1 to `largest_party()`.
  [[nodiscard]] Queue& queue(std::size_t party_size) { return queues_[party_size - 1]; }
  [[nodiscard]] std::span<Queue> queues() { return std::span{queues_}.first(largest_party_); }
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
    for (Queue& queue : queues()) visit(queue);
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
  void count_push() {
    ++pushes_;
    ++arrivals_;
  }

  // These share no cache line with another band, which another thread may be filling.
  LargeVector<Queue> queues_;  // With spares, which are empty.
  LargeVector<KeyedQueue> keyed_;
  std::vector<KeyedQueue::Key> keys_;  // Of those.
  std::size_t largest_party_ = 0;
  std::size_t pushes_ = 0;
  BandKey key_;
  std::uint32_t arrivals_ = 0;
};

/// The occupied bands of a pool. An unoccupied band costs nothing, whatever the range of ratings.
/// Different threads may work on different bands, as long as none adds one or calls `tidy`.
///
/// In a small pool, nearly every ticket would have a band to itself, at ten times its entry's size.
/// So until there are many, or until `tidy`, the tickets are only *listed*, and there is no band.
class Bands {
 public:
  static constexpr std::size_t most_listed = 32;

  void push(const EntryToFile& filing, BlockCache& memory);
  /// It does nothing if the ticket is not present.
  void erase(const EntryToFile& filing);

  /// Null if it is missing.
  [[nodiscard]] [[gnu::always_inline]] Band* find(BandKey key) {
    if (!shortcuts_.empty()) {
      Band& likely = bands_[shortcuts_[key / 2 % shortcut_count]];
      if (likely.key() == key) return &likely;
    }
    return look_up(key);
  }

  /// Begins to fetch what `find` reads.
  void prefetch(BandKey key) const {
    if (!shortcuts_.empty()) return prefetch_object(bands_[shortcuts_[key / 2 % shortcut_count]]);
    for (const Band& band : bands_) band.prefetch_key();
    prefetch_ahead_of<0>(std::to_address(listed_.end()));
  }

  /// Files those that are listed, drops the empty bands, and puts the others in order.
  void tidy(BlockCache& memory);

  /// In the order of their keys, as of the last `tidy`.
  [[nodiscard]] std::span<Band> all() { return bands_; }
  /// Either this or `all` is empty.
  [[nodiscard]] std::span<EntryToFile> listed() { return listed_; }
  /// Makes the tickets of these bands its only ones, and lists them. They may be its own bands.
  void list(std::span<Band> bands);

 private:
  static constexpr std::size_t few = 16;
  static constexpr std::size_t shortcut_count = 512;

  Band* look_up(BandKey key);
  void file(const EntryToFile& filing, BlockCache& memory);
  void file_listed(BlockCache& memory);
  Band& add(BandKey key);
  void index_all();
  void index(std::size_t position);

  std::vector<EntryToFile> listed_;
  std::vector<Band> bands_;
  // Both are empty while there are few bands.
  HashIndex positions_;
  // By the low bits of a key, the position of one such band. Bit 0 is left out, as most keys are
  // even.
  std::vector<HashIndex::Value> shortcuts_;
};

/// Bands for the listed tickets of one pool after another. It keeps its memory.
class TemporaryBands {
 public:
  /// In the order of their keys, and valid until the next call. It reorders `listed`.
  [[nodiscard]] std::span<Band> file(std::span<EntryToFile> listed);

 private:
  BlockCache memory_{0};
  std::vector<Band> bands_;  // With spares.
};

}  // namespace muster::buckets
