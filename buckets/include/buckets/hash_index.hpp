#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

/// Maps hashes to 32-bit values, in groups of seven that each fill a cache line.
///
/// A group's hashes are compared all at once, so the usual look-up has no branch that is hard to
/// predict. Keys stay with the caller, who confirms each hit. That keeps an entry small, and lets
/// the table grow and erase without reading any key. Erasing leaves no tombstone.
class HashIndex {
 public:
  using Hash = std::uint32_t;
  using Value = std::uint32_t;
  static constexpr Value none = std::numeric_limits<Value>::max();

  /// If it takes new memory, it hands that to `touch` first, which can do so on several threads.
  void reserve(std::size_t count, const std::function<void(std::span<std::byte>)>& touch = {});
  void clear();

  /// The value stored under `hash` for which `confirm(value)` holds, or `none`.
  template <class Confirm>
  [[nodiscard]] [[gnu::always_inline]] Value find(Hash hash, const Confirm& confirm) const {
    std::size_t at = home_of(hash);
    for (std::size_t left = group_count_; left > 0; --left, at = next(at)) {
      const Group& group = groups_[at];
      for (unsigned places = group.places_of(hash); places != 0; places &= places - 1) {
        const Value value = group.values[first_of(places)];
        if (confirm(value)) return value;
      }
      if (group.passed == 0) break;
    }
    return none;
  }

  /// Any value stored under `hash`, or `none`. It is only a guess if keys can share a hash.
  [[nodiscard]] [[gnu::always_inline]] Value find_any(Hash hash) const {
    return find(hash, [](Value /*any*/) { return true; });
  }

  /// Inserts the pair, unless `find` would find something.
  template <class Confirm>
  [[gnu::always_inline]] bool try_insert(Hash hash, Value value, const Confirm& confirm) {
    if (size_ < capacity_) [[likely]] {
      Group& home = groups_[home_of(hash)];
      if (home.is_open_to(hash)) [[likely]] {
        home.put(hash, value);
        ++size_;
        return true;
      }
    }
    return try_insert_slowly(hash, value, confirm);
  }

  void insert(Hash hash, Value value) {
    if (size_ == capacity_) [[unlikely]] {
      reserve(2 * size_ + 1);
    }
    std::size_t at = home_of(hash);
    for (; groups_[at].used == Group::places; at = next(at)) ++groups_[at].passed;
    groups_[at].put(hash, value);
    ++size_;
  }

  /// It does nothing if the pair is not present.
  void erase(Hash hash, Value value);

  struct Pair {
    Hash hash;
    Value value;
  };
  class Shard;
  /// Counts what shards have inserted.
  void count_in(std::size_t pairs) { size_ += pairs; }

  void prefetch(Hash hash) const { buckets::prefetch(groups_.data() + home_of(hash)); }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// It grows past this many.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  struct alignas(cache_line_bytes) Group {
    static constexpr std::uint32_t places = 7;

    std::array<Hash, places> hashes{};
    std::uint32_t used = 0;
    std::array<Value, places> values{};
    std::uint32_t passed = 0;  // Entries that found it full, and lie further on.

    /// For a hash's home: whether the hash is certainly new, and there is room for it.
    [[nodiscard]] bool is_open_to(Hash hash) const {
      return places_of(hash) == 0 && passed == 0 && used < places;
    }
    void put(Hash hash, Value value) {
      const std::uint32_t place = used++;
      hashes[place] = hash;
      values[place] = value;
    }

    /// A bit for each place that holds `hash`.
    [[nodiscard]] unsigned places_of(Hash hash) const {
      unsigned found = 0;
#ifdef __SSE2__
      // NOLINTBEGIN(portability-simd-intrinsics): the plain loop is below.
      const auto among = [&](const Hash* four) {
        const __m128i are_equal =
            _mm_cmpeq_epi32(_mm_load_si128(reinterpret_cast<const __m128i*>(four)),
                            _mm_set1_epi32(static_cast<int>(hash)));
        return static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(are_equal)));
      };
      // NOLINTEND(portability-simd-intrinsics)
      // The eighth word is `used`, whose bit the mask below drops.
      found = among(hashes.data()) | among(&hashes[4]) << 4U;
#else
      for (unsigned place = 0; place < places; ++place)
        found |= (hashes[place] == hash ? 1U : 0U) << place;
#endif
      return found & ((1U << used) - 1);
    }
  };

  template <class Confirm>
  [[gnu::noinline]] bool try_insert_slowly(Hash hash, Value value, Confirm confirm) {
    if (find(hash, confirm) != none) return false;
    insert(hash, value);
    return true;
  }

  [[nodiscard]] static std::size_t first_of(unsigned places) {
    return static_cast<std::size_t>(std::countr_zero(places));
  }
  [[nodiscard]] std::size_t home_of(Hash hash) const { return hash * group_count_ >> 32U; }
  [[nodiscard]] std::size_t next(std::size_t at) const {
    return at + 1 < group_count_ ? at + 1 : 0;
  }

  LargeVector<Group> groups_;
  std::size_t group_count_ = 0;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

/// A range of an index's groups. Different threads can fill different shards at once, while nothing
/// else uses the index. That must have room for all, and is then told their number by `count_in`.
class alignas(cache_line_bytes) HashIndex::Shard {
 public:
  /// `number` is below `count`.
  Shard(HashIndex& index, std::size_t number, std::size_t count)
      : index_{index},
        begin_{number * index.group_count_ / count},
        end_{(number + 1) * index.group_count_ / count} {}

  /// Inserts the pairs that belong here and whose value is not `none`. It leaves one out if its
  /// hash is present, or if it would have to go beyond the shard. From then on, it leaves out every
  /// pair with that hash.
  void insert(std::span<const Pair> pairs);

  [[nodiscard]] std::size_t inserted() const { return inserted_; }
  [[nodiscard]] std::span<const Value> left_out() const { return left_out_; }

 private:
  [[nodiscard]] bool insert_past_home(Pair pair);

  HashIndex& index_;
  std::size_t begin_;
  std::size_t end_;
  std::size_t inserted_ = 0;
  std::vector<Value> left_out_;
  std::vector<Pair> own_;
};

}  // namespace muster::buckets
