#include "buckets/record_store.hpp"

#include <algorithm>
#include <new>

namespace muster::buckets {

RecordStore::RecordStore(std::size_t most_borrowed_pages)
    : first_own_line_{most_borrowed_pages * lines_per_page}, pages_(most_borrowed_pages) {
  live_.grow(first_own_line_);
}

void RecordStore::borrow(std::span<std::byte* const> pages) {
  assert(borrowed_lines_ == 0);
  pages = pages.first(std::min(pages.size(), first_own_line_ / lines_per_page));
  std::ranges::copy(pages, pages_.begin());
  borrowed_lines_ = pages.size() * lines_per_page;
}

void RecordStore::reserve(std::size_t lines) {
  const std::size_t present = own_lines();
  if (lines <= present) return;
  std::ranges::fill(add_block(lines - present), std::byte{});
}

std::span<std::byte> RecordStore::add_block(std::size_t least_lines) {
  constexpr std::size_t page_bytes = lines_per_page * cache_line_bytes;
  const std::size_t pages = (least_lines + lines_per_page - 1) / lines_per_page;
  const std::size_t end_line = (pages_.size() + pages) * lines_per_page;
  if (end_line > no_slot / slots_per_line) throw std::bad_alloc{};
  live_.grow(end_line);
  pages_.reserve(pages_.size() + pages);
  blocks_.push_back(
      {{static_cast<std::byte*>(allocate_large(pages * page_bytes)), free_large}, end_line});
  std::byte* const memory = blocks_.back().memory.get();
  for (std::size_t page = 0; page < pages; ++page) pages_.push_back(memory + page * page_bytes);
  gaps_.insert(gaps_.begin(), {end_line - pages * lines_per_page, end_line});
  return {memory, pages * page_bytes};
}

// What is left of a gap goes to the smallest records.
void RecordStore::enter_gap_for(std::size_t lines) {
  while (gap_.begin + lines > gap_.end) {
    for (; gap_.begin < gap_.end; ++gap_.begin)
      released_.front().push_back(static_cast<Slot>(gap_.begin) * slots_per_line);
    if (gaps_.empty()) add_block(std::max(lines_per_page, own_lines() / 4));
    gap_ = gaps_.back();
    gaps_.pop_back();
  }
}

void RecordStore::keep_only(std::span<const Slot> kept) {
  live_.clear_all();
  for (const Slot slot : kept) live_.set(line_of(slot));
  size_ = kept.size();
  find_gaps(kept);
}

void RecordStore::find_gaps(std::span<const Slot> kept) {
  for (std::vector<Slot>& released : released_) released.clear();
  released_in_loan_.clear();
  gap_ = {};
  gaps_.clear();
  kept = {std::ranges::partition_point(kept, [this](Slot slot) { return is_borrowed(slot); }),
          kept.end()};
  std::size_t begin = first_own_line_;
  for (const Block& block : blocks_) {
    for (; !kept.empty() && line_of(kept.front()) < block.end_line; kept = kept.subspan(1)) {
      gaps_.push_back({begin, line_of(kept.front())});
      begin = line_of(kept.front()) + (std::size_t{1} << kept.front() % slots_per_line);
    }
    gaps_.push_back({std::exchange(begin, block.end_line), block.end_line});
  }
  std::ranges::reverse(gaps_);
}

}  // namespace muster::buckets
