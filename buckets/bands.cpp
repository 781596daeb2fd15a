#include "buckets/bands.hpp"

namespace muster::buckets {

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
