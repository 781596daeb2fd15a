#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "buckets/bitmap.hpp"
#include "buckets/large_memory.hpp"

namespace muster::buckets {

/// Where a record lies in a RecordStore, and how much room it has there. So releasing a record does
/// not have to read it.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = std::numeric_limits<Slot>::max();

/// Records of varying size in one array of up to 16 GiB, so that a ticket costs no allocation.
///
/// A record takes a power of two of cache lines, and a released one is reused for the next of its
/// size. The array never shrinks. `allocate` may move it: keep slots, not pointers.
class RecordStore {
 public:
  static constexpr std::size_t max_record_bytes = 32768;

  /// Makes room for `lines` cache lines now, so that filling them takes no page fault.
  void reserve(std::size_t lines);

  /// False only if allocating `bytes` is sure to leave all records where they are.
  [[nodiscard]] bool may_move(std::size_t bytes) const {
    return used_lines_ + 2 * (bytes / cache_line_bytes) + 1 > lines_;
  }

  [[nodiscard]] Slot allocate(std::size_t bytes) {
    assert(bytes > 0 && bytes <= max_record_bytes);
    const auto size_class = static_cast<Slot>(std::bit_width((bytes - 1) / cache_line_bytes));
    std::vector<Slot>& released = released_[size_class];
    const Slot slot = released.empty() ? extend(size_class) : pop(released);
    live_.set(line_of(slot));
    ++size_;
    return slot;
  }

  /// The record stays readable until the next `allocate`.
  void release(Slot slot) {
    assert(holds(slot));
    live_.clear(line_of(slot));
    released_[slot % slots_per_line].push_back(slot);
    if (--size_ == 0) start_over();
  }

  [[nodiscard]] std::byte* at(Slot slot) { return &bytes_[line_of(slot) * cache_line_bytes]; }
  [[nodiscard]] const std::byte* at(Slot slot) const {
    return &bytes_[line_of(slot) * cache_line_bytes];
  }

  /// Whether a record starts where `slot` does. It does not touch the record's memory.
  [[nodiscard]] bool holds(Slot slot) const { return live_.test(line_of(slot)); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  // A slot is its first line times this, plus its size class: the logarithm of its lines.
  static constexpr Slot slots_per_line = 16;
  static constexpr std::size_t size_classes = std::bit_width(max_record_bytes / cache_line_bytes);
  static_assert(size_classes < slots_per_line);

  static std::size_t line_of(Slot slot) { return slot / slots_per_line; }

  static Slot pop(std::vector<Slot>& slots) {
    const Slot slot = slots.back();
    slots.pop_back();
    return slot;
  }

  Slot extend(Slot size_class) {
    const std::size_t line = used_lines_;
    const std::size_t end = line + (std::size_t{1} << size_class);
    if (end > lines_) grow(end);
    prefetch_ahead_of(&bytes_[line * cache_line_bytes]);
    used_lines_ = end;
    return static_cast<Slot>(line) * slots_per_line + size_class;
  }

  void grow(std::size_t least_lines);
  void start_over();

  LargeVector<std::byte> bytes_;
  Bitmap live_;  // A bit for each cache line of bytes_.
  std::array<std::vector<Slot>, size_classes> released_;
  std::size_t lines_ = 0;
  std::size_t used_lines_ = 0;
  std::size_t size_ = 0;
};

}  // namespace muster::buckets
