#include "buckets/bands.hpp"

namespace muster::buckets {

void Band::add_queues(std::size_t party_size, BlockCache& memory) {
  for (; largest_party_ < party_size; ++largest_party_) queues_.emplace_back(memory);
}

void Band::push_keyed(KeyedQueue::Key key, const Entry& entry, BlockCache& memory) {
  auto keyed = first_keyed_from(key);
  if (keyed == keyed_.end() || keyed->key != key) {
    std::erase_if(keyed_, [](const KeyedQueue& each) { return each.queue.empty(); });
    keyed = keyed_.insert(std::ranges::lower_bound(keyed_, key, {}, &KeyedQueue::key),
                          {key, Queue{memory}});
    keys_.resize(keyed_.size());
    std::ranges::transform(keyed_, keys_.begin(), &KeyedQueue::key);
  }
  keyed->queue.push(entry);
  ++pushes_;
  has_arrivals_ = true;
}

void Bands::tidy() {
  const std::size_t dropped = std::erase_if(bands_, [](const Band& band) { return band.empty(); });
  if (dropped == 0 && std::ranges::is_sorted(bands_, {}, &Band::key)) return;

  std::ranges::sort(bands_, {}, &Band::key);
  if (4 * bands_.size() < bands_.capacity()) {
    bands_.shrink_to_fit();
    positions_ = {};
    shortcuts_ = std::vector<HashIndex::Value>{};
  }
  index_all();
}

Band& Bands::find_or_add(BandKey key) {
  if (shortcuts_.empty()) {
    const auto band = std::ranges::find(bands_, key, &Band::key);
    if (band != bands_.end()) return *band;
    if (bands_.size() == 1) bands_.reserve(few / 2);
    bands_.emplace_back(key);
    index_all();
    return bands_.back();
  }
  auto position = positions_.find_any(hash_small_key(key));
  if (position == HashIndex::none) {
    position = static_cast<HashIndex::Value>(bands_.size());
    bands_.emplace_back(key);
    positions_.insert(hash_small_key(key), position);
  }
  shortcuts_[key / 2 % shortcut_count] = position;
  return bands_[position];
}

void Bands::index_all() {
  positions_.clear();
  shortcuts_.assign(bands_.size() > few ? shortcut_count : 0, 0);
  if (shortcuts_.empty()) return;
  positions_.reserve(bands_.size());
  HashIndex::Value position = 0;
  for (const Band& band : bands_) positions_.insert(hash_small_key(band.key()), position++);
}

}  // namespace muster::buckets
