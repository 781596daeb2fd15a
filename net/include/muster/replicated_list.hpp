#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "muster/wire/fields.hpp"

// A list that one side changes and others follow. An `Item` is copyable and has `==`. One thread at
// a time.

namespace muster {

template <class Item>
struct ListEntry {
  std::uint64_t id = 0;
  std::uint32_t changes = 0;  ///< Since it was added.
  Item item{};

  bool operator==(const ListEntry&) const = default;
  MUSTER_FIELDS(id, changes, item);
};

template <class Item>
struct ListDelta {
  bool is_snapshot = false;  ///< Then whatever is not in `entries` is gone.
  std::vector<std::uint64_t> removed{};
  std::vector<ListEntry<Item>> entries{};  ///< Added or changed, after the removals.

  MUSTER_FIELDS(is_snapshot, removed, entries);
};

/// What both sides can read. The last entry takes the place of a removed one, so order means
/// nothing.
template <class Item>
class ListView {
 public:
  using Entry = ListEntry<Item>;

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// Null if there is none. It lives until the list changes.
  [[nodiscard]] const Entry* find(std::uint64_t id) const {
    const auto position = positions_.find(id);
    return position == positions_.end() ? nullptr : &entries_[position->second];
  }

 protected:
  const Entry& put(Entry entry) {
    const auto [position, is_new] = positions_.try_emplace(entry.id, entries_.size());
    if (is_new) entries_.emplace_back();
    return entries_[position->second] = std::move(entry);
  }

  void erase(std::uint64_t id) {
    const std::size_t position = positions_.at(id);
    positions_[entries_.back().id] = position;
    std::swap(entries_[position], entries_.back());
    entries_.pop_back();
    positions_.erase(id);
  }

  [[nodiscard]] std::vector<std::uint64_t> ids_not_in(std::span<const Entry> others) const {
    std::unordered_set<std::uint64_t> kept;
    for (const Entry& other : others) kept.insert(other.id);
    std::vector<std::uint64_t> ids;
    for (const Entry& entry : entries_) {
      if (!kept.contains(entry.id)) ids.push_back(entry.id);
    }
    return ids;
  }

 private:
  std::vector<Entry> entries_;
  std::unordered_map<std::uint64_t, std::size_t> positions_;
};

/// The side that changes. It keeps nothing for each follower: they name the version that they have.
template <class Item>
class ReplicatedList : public ListView<Item> {
 public:
  /// A follower that is more than `most_removals` behind gets a snapshot.
  explicit ReplicatedList(std::size_t most_removals = 1024) : most_removals_{most_removals} {}

  /// Adds or changes an item. An equal one is no change.
  void set(std::uint64_t id, Item item) {
    const ListEntry<Item>* const old = this->find(id);
    if (old != nullptr && old->item == item) return;
    Ages& ages = ages_[id];
    ages.changed = ++version_;
    if (old == nullptr) ages.added = version_;
    this->put({id, old == nullptr ? 0 : old->changes + 1, std::move(item)});
  }

  void remove(std::uint64_t id) {
    if (this->find(id) == nullptr) return;
    this->erase(id);
    removals_.push_back({id, {ages_.extract(id).mapped().added, ++version_}});
    if (removals_.size() <= most_removals_) return;
    oldest_followed_ = removals_.front().second.changed;
    removals_.pop_front();
  }

  /// Sets these, and removes all others. Their `changes` are not read.
  void assign(std::span<const ListEntry<Item>> wanted) {
    for (const std::uint64_t id : this->ids_not_in(wanted)) remove(id);
    for (const ListEntry<Item>& entry : wanted) set(entry.id, entry.item);
  }

  /// It rises with each change, from 1.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  /// All that has changed since `version`, merged. For 0, or one that it does not know, a
  /// snapshot.
  [[nodiscard]] ListDelta<Item> delta_since(std::uint64_t version) const {
    if (version < oldest_followed_ || version > version_)
      return {true, {}, {this->entries().begin(), this->entries().end()}};
    ListDelta<Item> delta;
    for (const auto& [id, ages] : removals_) {
      if (ages.added <= version && version < ages.changed) delta.removed.push_back(id);
    }
    for (const ListEntry<Item>& entry : this->entries()) {
      if (ages_.at(entry.id).changed > version) delta.entries.push_back(entry);
    }
    return delta;
  }

 private:
  struct Ages {
    std::uint64_t added = 0;
    std::uint64_t changed = 0;  // Or was removed.
  };

  std::size_t most_removals_;
  std::uint64_t version_ = 1;
  std::uint64_t oldest_followed_ = 1;
  std::unordered_map<std::uint64_t, Ages> ages_;
  std::deque<std::pair<std::uint64_t, Ages>> removals_;
};

/// The side that follows. Only deltas change it.
template <class Item>
class Replica : public ListView<Item> {
 public:
  using Callback = std::function<void(const ListEntry<Item>&)>;
  /// They can read the replica. If one throws, the delta is applied in part: get a new snapshot.
  struct Callbacks {
    Callback before_removal{};
    Callback after_addition{};
    Callback after_change{};
  };

  explicit Replica(Callbacks callbacks = {}) : callbacks_{std::move(callbacks)} {}
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  /// Throws `std::logic_error` if a callback calls it.
  void apply(const ListDelta<Item>& delta) {
    if (is_applying_) throw std::logic_error{"a replica is read-only in its callbacks"};
    const Applying applying{is_applying_};
    for (const std::uint64_t id :
         delta.is_snapshot ? this->ids_not_in(delta.entries) : delta.removed) {
      if (this->find(id) == nullptr) continue;
      call(callbacks_.before_removal, *this->find(id));
      this->erase(id);
    }
    for (const ListEntry<Item>& entry : delta.entries) {
      const ListEntry<Item>* const old = this->find(entry.id);
      if (old != nullptr && *old == entry) continue;
      call(old == nullptr ? callbacks_.after_addition : callbacks_.after_change, this->put(entry));
    }
  }

 private:
  struct Applying {
    explicit Applying(bool& is_applying) : flag{is_applying} { flag = true; }
    ~Applying() { flag = false; }
    bool& flag;
  };

  static void call(const Callback& callback, const ListEntry<Item>& entry) {
    if (callback) callback(entry);
  }

  Callbacks callbacks_;
  bool is_applying_ = false;
};

}  // namespace muster
