#include "buckets/bands.hpp"

namespace muster::buckets {

void Band::shelve(Shelf::Kind kind, const Entry& entry, std::pmr::memory_resource& memory) {
  auto shelf = first_shelf_from(kind);
  if (shelf == shelves_.end() || shelf->kind != kind) {
    std::erase_if(shelves_, [](const Shelf& each) { return each.queue.empty(); });
    shelf = shelves_.insert(first_shelf_from(kind), {kind, Queue{memory}});
  }
  shelf->queue.push(entry);
  has_arrivals_ = true;
}

void Bands::tidy() {
  const std::size_t dropped = std::erase_if(bands_, [](const Band& band) { return band.empty(); });
  if (dropped == 0 && std::ranges::is_sorted(bands_, {}, &Band::key)) return;

  std::ranges::sort(bands_, {}, &Band::key);
  if (4 * bands_.size() < bands_.capacity()) {
    bands_.shrink_to_fit();
    positions_ = {};
  }
  positions_.clear();
  HashIndex::Value position = 0;
  for (const Band& band : bands_) positions_.insert(hash_small_key(band.key()), position++);
}

Band& Bands::add(BandKey key) {
  positions_.insert(hash_small_key(key), static_cast<HashIndex::Value>(bands_.size()));
  return bands_.emplace_back(key);
}

}  // namespace muster::buckets
