#include "buckets/record_store.hpp"

#include <algorithm>
#include <new>

namespace muster::buckets {

void RecordStore::reserve(std::size_t lines) {
  const std::size_t present = pages_.size() * lines_per_page;
  if (lines <= present) return;
  std::ranges::fill(add_block(lines - present), std::byte{});
  prepare(released_.front(), lines);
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
  return {memory, pages * page_bytes};
}

// What is left of the last block stays unused.
void RecordStore::enter_next_block() {
  if (blocks_.empty() || blocks_.back().end_line == block_end_)
    add_block(std::max(lines_per_page, block_end_ / 4));
  used_lines_ = block_end_;
  block_end_ = std::ranges::upper_bound(blocks_, block_end_, {}, &Block::end_line)->end_line;
}

// An empty store forgets how it was cut up, and fills in address order again.
void RecordStore::start_over() {
  for (std::vector<Slot>& released : released_) released.clear();
  used_lines_ = block_end_ = 0;
}

}  // namespace muster::buckets
