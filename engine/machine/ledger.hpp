#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "muster/types.hpp"

namespace muster::machine {

/// The records of a state machine. Each has a `deadline`, so no state can be forgotten about, and
/// each change is reported whole, so the machine can be rebuilt.
///
/// A record stays where it is until it is erased. One from `edit` or `put` may be changed until the
/// next `commit` or `first_due`: a later change of its deadline would go unnoticed.
template <class Key, class Record>
class Ledger {
 public:
  [[nodiscard]] const Record* find(const Key& key) const {
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? nullptr : &entry->second.record;
  }
  /// The record with the next greater key.
  [[nodiscard]] const Record* after(const Key& key) const {
    const auto entry = entries_.upper_bound(key);
    return entry == entries_.end() ? nullptr : &entry->second.record;
  }
  [[nodiscard]] Record* edit(const Key& key) {
    const auto entry = entries_.find(key);
    if (entry == entries_.end()) return nullptr;
    mark(key);
    return &entry->second.record;
  }
  Record& put(const Key& key, Record record) {
    mark(key);
    return entries_[key].record = std::move(record);
  }
  void erase(const Key& key) {
    const auto entry = entries_.find(key);
    if (entry == entries_.end()) return;
    mark(key);
    deadlines_.erase({entry->second.listed_at, key});
    entries_.erase(entry);
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// In the order of keys.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [key, entry] : entries_) visit(key, entry.record);
  }

  /// The record with the earliest deadline, if that has come.
  [[nodiscard]] std::optional<Key> first_due(Time now) {
    relist();
    if (next_deadline() > now) return std::nullopt;
    return deadlines_.begin()->second;
  }
  /// As of the last `commit` or `first_due`.
  [[nodiscard]] Time next_deadline() const {
    return deadlines_.empty() ? Time::max() : deadlines_.begin()->first;
  }

  /// Erases those whose deadline has come.
  void expire(Time now) {
    while (const std::optional<Key> key = first_due(now)) erase(*key);
  }
  /// Erases those with the earliest deadlines, until at most so many are left.
  void shrink_to(std::size_t most) {
    while (size() > most) erase(*first_due(Time::max()));
  }

  /// Calls `report(key, record)` for each that changed. It is null for one that was erased.
  template <class Report>
  void commit(const Report& report) {
    relist();
    for (const Key& key : std::exchange(changed_, {})) report(key, find(key));
  }

 private:
  struct Entry {
    Record record{};
    Time listed_at{};
  };

  void mark(const Key& key) {
    changed_.insert(key);
    unlisted_.insert(key);
  }

  void relist() {
    for (const Key& key : std::exchange(unlisted_, {})) {
      const auto found = entries_.find(key);
      if (found == entries_.end()) continue;
      Entry& entry = found->second;
      deadlines_.erase({std::exchange(entry.listed_at, entry.record.deadline()), key});
      deadlines_.emplace(entry.listed_at, key);
    }
  }

  std::map<Key, Entry> entries_;
  std::set<std::pair<Time, Key>> deadlines_;
  std::set<Key> changed_;
  std::set<Key> unlisted_;
};

/// A record as a journal gets it. It lives only during the call, and is null if it is gone.
template <class Key, class Record>
struct Written {
  Key key{};
  const Record* record = nullptr;
};
template <class Key, class Record>
Written(Key, const Record*) -> Written<Key, Record>;

}  // namespace muster::machine
