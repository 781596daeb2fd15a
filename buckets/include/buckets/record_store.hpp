#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "buckets/bitmap.hpp"
#include "buckets/large_memory.hpp"

namespace muster::buckets {

/// Where a record lies in a RecordStore, and how much room it has there. So releasing a record does
/// not have to read it.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = std::numeric_limits<Slot>::max();

/// Records of varying size, up to 16 GiB of them, so that a ticket costs no allocation.
///
/// A record takes a power of two of cache lines, and a released one is reused for the next of its
/// size. The store grows by blocks, so no record ever moves. It never shrinks.
///
/// For a while, it can also hold records that lie in *borrowed* pages, so that one which soon
/// leaves again is never copied.
class RecordStore {
 public:
  static constexpr std::size_t max_record_bytes = 65536;
  static constexpr std::size_t lines_per_page = 1024;

  explicit RecordStore(std::size_t most_borrowed_pages = 0);

  /// Makes room for `lines` cache lines now, so that filling them takes no page fault.
  void reserve(std::size_t lines);

  [[nodiscard]] Slot allocate(std::size_t bytes) {
    assert(bytes > 0 && bytes <= max_record_bytes);
    const Slot size_class = size_class_of(bytes);
    std::vector<Slot>& released = released_[size_class];
    const Slot slot = released.empty() ? extend(size_class) : pop(released);
    live_.set(line_of(slot));
    ++size_;
    return slot;
  }

  /// Their lines are numbered from 0. It borrows as many as it can.
  void borrow(std::span<std::byte* const> pages);
  [[nodiscard]] std::size_t borrowed_lines() const { return borrowed_lines_; }
  /// That of a record which lies in a borrowed line.
  [[nodiscard]] static Slot borrowed_slot(std::size_t line, std::size_t bytes) {
    return static_cast<Slot>(line) * slots_per_line + size_class_of(bytes);
  }
  /// Holds the record that is in a borrowed slot already.
  void adopt(Slot slot) {
    assert(line_of(slot) < borrowed_lines_);
    live_.set(line_of(slot));
    ++size_;
  }
  [[nodiscard]] bool is_borrowed(Slot slot) const { return line_of(slot) < first_own_line_; }
  /// It adopts no more. Those that it has must be released before their pages change.
  void end_loan() {
    borrowed_lines_ = 0;
    for (const Slot slot : std::exchange(released_in_loan_, {})) list_for_reuse(slot);
  }

  /// The record stays readable until the next `allocate` outside a loan. So moving borrowed records
  /// in overwrites none that the caller has yet to read.
  void release(Slot slot) {
    assert(holds(slot));
    live_.clear(line_of(slot));
    if (!is_borrowed(slot))
      borrowed_lines_ > 0 ? released_in_loan_.push_back(slot) : list_for_reuse(slot);
    if (--size_ == 0) find_gaps({});
  }
  /// Releases all but these, which are in rising order. The room between them is then filled in the
  /// order of addresses, as a new store's is.
  void keep_only(std::span<const Slot> kept);

  [[nodiscard]] static std::size_t line_of(Slot slot) { return slot / slots_per_line; }
  [[nodiscard]] std::byte* at(Slot slot) { return line(line_of(slot)); }
  [[nodiscard]] const std::byte* at(Slot slot) const { return line(line_of(slot)); }

  /// The first `lines` of a record, or all if it has fewer.
  void prefetch_lines(Slot slot, std::size_t lines) const {
    lines = std::min(std::size_t{1} << slot % slots_per_line, lines);
    for (std::size_t number = 0; number < lines; ++number)
      prefetch(at(slot) + number * cache_line_bytes);
  }

  /// Whether a record starts where `slot` does. It does not touch the record's memory.
  [[nodiscard]] bool holds(Slot slot) const { return live_.test(line_of(slot)); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  // A slot is its first line times this, plus its size class: the logarithm of its lines.
  static constexpr Slot slots_per_line = 16;
  static constexpr std::size_t size_classes = std::bit_width(max_record_bytes / cache_line_bytes);
  static_assert(size_classes < slots_per_line);

  static_assert(max_record_bytes <= lines_per_page * cache_line_bytes);

  static Slot size_class_of(std::size_t bytes) {
    return static_cast<Slot>(std::bit_width((bytes - 1) / cache_line_bytes));
  }
  [[nodiscard]] std::byte* line(std::size_t number) const {
    return pages_[number / lines_per_page] + number % lines_per_page * cache_line_bytes;
  }

  [[nodiscard]] std::size_t own_lines() const {
    return pages_.size() * lines_per_page - first_own_line_;
  }

  void list_for_reuse(Slot slot) { released_[slot % slots_per_line].push_back(slot); }
  static Slot pop(std::vector<Slot>& slots) {
    const Slot slot = slots.back();
    slots.pop_back();
    return slot;
  }

  Slot extend(Slot size_class) {
    const std::size_t lines = std::size_t{1} << size_class;
    if (gap_.begin + lines > gap_.end) enter_gap_for(lines);
    return static_cast<Slot>(std::exchange(gap_.begin, gap_.begin + lines)) * slots_per_line +
           size_class;
  }

  std::span<std::byte> add_block(std::size_t least_lines);
  void enter_gap_for(std::size_t lines);
  void find_gaps(std::span<const Slot> kept);

  /// Lines of one block that no record has had since the last `find_gaps`.
  struct Gap {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct Block {
    std::unique_ptr<std::byte, decltype(&free_large)> memory;
    std::size_t end_line;
  };

  const std::size_t first_own_line_;
  std::size_t borrowed_lines_ = 0;
  std::vector<Block> blocks_;
  std::vector<std::byte*> pages_;  // Those to borrow, and then a whole number for each block.
  Bitmap live_;                    // A bit for each cache line.
  std::array<std::vector<Slot>, size_classes> released_;
  std::vector<Slot> released_in_loan_;
  Gap gap_;                // The one being filled.
  std::vector<Gap> gaps_;  // The next is last.
  std::size_t size_ = 0;
};

}  // namespace muster::buckets
