#include "buckets/record_store.hpp"

#include <algorithm>
#include <new>

namespace muster::buckets {

void RecordStore::reserve(std::size_t lines) {
  if (lines <= lines_) return;
  bytes_.reserve(lines * cache_line_bytes);
  bytes_.resize(lines * cache_line_bytes);
  live_.grow(lines);
  prepare(released_.front(), lines);
  lines_ = lines;
}

void RecordStore::grow(std::size_t least_lines) {
  constexpr std::size_t most_lines = no_slot / slots_per_line;
  if (least_lines > most_lines) throw std::bad_alloc{};
  reserve(std::min(2 * least_lines, most_lines));
}

// An empty store forgets how it was cut up, and fills in address order again.
void RecordStore::start_over() {
  for (std::vector<Slot>& released : released_) released.clear();
  used_lines_ = 0;
}

}  // namespace muster::buckets
