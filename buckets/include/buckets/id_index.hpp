#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "buckets/guessed_search.hpp"
#include "buckets/large_memory.hpp"
#include "buckets/record_store.hpp"

namespace muster::buckets {

/// Finds a record by its id. Ids arrive almost in order, so this is a sorted array that is written
/// at its end, and a departure writes nothing: its entry stays, stale, until `sweep`.
class IdIndex {
 public:
  struct [[gnu::packed]] Entry {
    std::uint64_t id = 0;
    Slot slot = no_slot;
  };

  void reserve(std::size_t count) { prepare(entries_, count); }
  /// It at least doubles.
  void grow_by(std::size_t more) {
    entries_.reserve(entries_.size() + std::max(more, entries_.size()));
  }
  [[nodiscard]] std::size_t room() const { return entries_.capacity() - entries_.size(); }

  /// It replaces an entry of the same id.
  void insert(std::uint64_t id, Slot slot) {
    if (entries_.empty() || entries_.back().id < id) [[likely]] {
      Entry& entry = entries_.emplace_back();
      entry.id = id;
      entry.slot = slot;
    } else {
      insert_early(id, slot);
    }
  }

  /// The slot that `id` was inserted with, or `no_slot`. The caller checks that it is not stale.
  [[nodiscard]] Slot find(std::uint64_t id) const {
    const auto entry = first_from(id);
    return entry != entries().end() && entry->id == id ? Slot{entry->slot} : no_slot;
  }

  void prefetch(std::uint64_t id) const {
    if (!entries_.empty()) buckets::prefetch(&entries_[guess_position(entries(), id, id_of, 0)]);
  }

  void clear() { entries_.clear(); }
  template <class IsStale>
  void sweep(const IsStale& is_stale) {
    std::erase_if(entries_, is_stale);
  }

  /// In the order of ids, stale ones too.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<const Entry> entries_after(std::uint64_t id) const {
    return {std::ranges::partition_point(entries_, [id](Entry entry) { return entry.id <= id; }),
            entries_.end()};
  }

 private:
  [[gnu::noinline]] void insert_early(std::uint64_t id, Slot slot) {
    const auto entry = entries_.begin() + (first_from(id) - entries().begin());
    if (entry->id == id) {
      entry->slot = slot;
    } else {
      entries_.insert(entry, {id, slot});
    }
  }

  [[nodiscard]] std::span<const Entry>::iterator first_from(std::uint64_t id) const {
    if (entries_.empty()) return entries().end();
    return search_from(entries(), guess_position(entries(), id, id_of),
                       [id](Entry entry) { return entry.id < id; });
  }

  static constexpr auto id_of = [](Entry entry) -> std::uint64_t { return entry.id; };

  LargeVector<Entry> entries_;
};

}  // namespace muster::buckets
