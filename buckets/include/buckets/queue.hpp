#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>
#include <span>
#include <vector>

#include "buckets/block_cache.hpp"
#include "buckets/record_store.hpp"

namespace muster::buckets {

/// A ticket's place in line. It is unique, and the lesser is the older.
struct Seniority {
  std::int64_t queued_at_ns = 0;
  std::uint64_t id = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false report on every defaulted <=>.
  auto operator<=>(const Seniority&) const = default;

  /// The same order, in half the instructions.
  bool operator<(const Seniority& other) const {
    return queued_at_ns != other.queued_at_ns ? queued_at_ns < other.queued_at_ns : id < other.id;
  }
};

/// What a queue keeps of a ticket: enough for most searches, which then never read its record.
struct Entry {
  Seniority seniority;
  std::int32_t rating = 0;
  Slot slot = no_slot;
};

/// The tickets of one band and party size, oldest first.
///
/// Invariants:
/// 1. From head_ on, entries_ is in order of seniority up to youngest_. The last late_ entries came
///    after that order broke, and are merged in before anything is read.
/// 2. An erased entry keeps its seniority, for the binary search, and has `no_slot`. A ticket
///    that is pushed again stands behind its own erased entry.
/// 3. After a removal, at most half of entries_ is consumed or erased.
class Queue {
 public:
  /// Only `push` and the destructor use `memory`.
  explicit Queue(BlockCache& memory) : entries_{&memory} {}

  [[gnu::always_inline]] void push(Entry entry) {
    if (late_ > 0 || !(youngest_ < entry.seniority)) [[unlikely]] {
      ++late_;
      first_arrival_ = std::min(first_arrival_, entry.seniority);
    } else {
      youngest_ = {entry.seniority.queued_at_ns, entry.seniority.id};
    }
    if (entries_.size() == entries_.capacity()) grow(entry.seniority.id);
    // Field by field: a copy would go through the stack, and stall on reading that back.
    Entry& place = entries_.emplace_back();
    place.seniority.queued_at_ns = entry.seniority.queued_at_ns;
    place.seniority.id = entry.seniority.id;
    place.rating = entry.rating;
    place.slot = entry.slot;
    // Hundreds of queues fill at once, which is more streams than the processor follows itself.
    prefetch_ahead_of<2>(&place);
    ++size_;
    lowest_rating_ = std::min(lowest_rating_, entry.rating);
    highest_rating_ = std::max(highest_rating_, entry.rating);
  }

  /// Makes it a new queue that has the old one's memory.
  void clear();
  /// It does nothing if the ticket is not present.
  void erase(Seniority seniority);
  /// Fetches where `erase` will look for it after so many corrections of its guess.
  void prefetch(std::uint64_t id, int corrections) const;

  /// The oldest `count` tickets, or all if there are fewer. Valid until the next call.
  [[nodiscard]] std::span<const Entry> oldest(std::size_t count);

  /// Removes the oldest `count` tickets, which must be present.
  void pop(std::size_t count);

  /// Every entry, oldest first, with erased ones among them. It stays valid through `strike`.
  [[nodiscard]] std::span<const Entry> all() {
    return is_clean() ? std::span{entries_}.subspan(head_) : sweep_front();
  }
  /// Erases an entry of `all`, and moves no other. `tidy` must follow the last one.
  void strike(const Entry& entry) {
    entries_[static_cast<std::size_t>(&entry - entries_.data())].slot = no_slot;
    --size_;
  }
  void tidy() { forget(0); }

  /// Calls `visit(slot)` for each ticket, in any order. It may change the slot.
  template <class Visit>
  void for_each_slot(const Visit& visit) {
    for (Entry& entry : std::span{entries_}.subspan(head_)) {
      if (entry.slot != no_slot) visit(entry.slot);
    }
  }
  void prefetch_front() const { buckets::prefetch(entries_.data() + head_); }
  /// Fetches where `push` will write.
  void prefetch_end() const { prefetch_ahead_of<0>(entries_.data() + entries_.size()); }

  /// Every ticket pushed since `forget_arrivals` has at least this seniority.
  [[nodiscard]] Seniority first_arrival() const { return first_arrival_; }
  void forget_arrivals();

  /// The queue must not be empty.
  [[nodiscard]] const Entry& front() { return is_clean() ? entries_[head_] : oldest(1).front(); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// A flag for the caller, which falls when the queue is next empty.
  void mark() { is_marked_ = true; }
  [[nodiscard]] bool is_marked() const { return is_marked_; }

  /// Bounds on the ratings here. They can be loose after a removal.
  [[nodiscard]] std::int32_t lowest_rating() const { return lowest_rating_; }
  [[nodiscard]] std::int32_t highest_rating() const { return highest_rating_; }

 private:
  static constexpr Seniority before_all{.queued_at_ns = std::numeric_limits<std::int64_t>::min()};

  /// In order, and without erased entries. A tick asks that of every queue, and most are.
  [[nodiscard]] bool is_clean() const { return late_ == 0 && head_ + size_ == entries_.size(); }
  [[nodiscard]] std::span<Entry> sweep_front();
  [[nodiscard]] std::span<Entry> in_order();
  void grow(std::uint64_t id);
  void forget(std::size_t count);

  std::pmr::vector<Entry> entries_;
  Seniority youngest_ = before_all;
  Seniority first_arrival_ = before_all;
  std::size_t head_ = 0;
  std::uint32_t late_ = 0;
  bool is_marked_ = false;
  std::size_t size_ = 0;
  std::int32_t lowest_rating_ = std::numeric_limits<std::int32_t>::max();
  std::int32_t highest_rating_ = std::numeric_limits<std::int32_t>::min();
};

}  // namespace muster::buckets
