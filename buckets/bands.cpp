#include "buckets/bands.hpp"

namespace muster::buckets {

Queue& Band::add_queue(std::size_t party_size, BlockCache& memory) {
  for (; largest_party_ < party_size; ++largest_party_) queues_.emplace_back(memory);
  return queue(party_size);
}

Queue& Band::add_keyed_queue(KeyedQueue::Key key, BlockCache& memory) {
  std::erase_if(keyed_, [](const KeyedQueue& each) { return each.queue.empty(); });
  const auto added = keyed_.insert(std::ranges::lower_bound(keyed_, key, {}, &KeyedQueue::key),
                                   {key, Queue{memory}});
  keys_.resize(keyed_.size());
  std::ranges::transform(keyed_, keys_.begin(), &KeyedQueue::key);
  return added->queue;
}

void Bands::tidy() {
  const std::size_t dropped = std::erase_if(bands_, [](const Band& band) { return band.empty(); });
  const auto key_of = [](const Band& band) { return band.key(); };
  if (dropped == 0 && std::ranges::is_sorted(bands_, {}, key_of)) return;

  std::ranges::sort(bands_, {}, key_of);
  if (4 * bands_.size() < bands_.capacity()) {
    bands_.shrink_to_fit();
    positions_ = {};
    shortcuts_ = std::vector<HashIndex::Value>{};
  }
  index_all();
}

Band* Bands::look_up(BandKey key) {
  if (shortcuts_.empty()) {
    const auto band =
        std::ranges::find_if(bands_, [key](const Band& each) { return each.key() == key; });
    return band != bands_.end() ? &*band : nullptr;
  }
  const HashIndex::Value position = positions_.find_any(hash_small_key(key));
  return position != HashIndex::none ? &bands_[position] : nullptr;
}

Band& Bands::add(BandKey key) {
  if (bands_.size() == 1) bands_.reserve(few / 2);
  bands_.emplace_back(key);
  if (shortcuts_.empty()) {
    index_all();
  } else {
    index(bands_.size() - 1);
  }
  return bands_.back();
}

void Bands::index_all() {
  positions_.clear();
  shortcuts_.assign(bands_.size() > few ? shortcut_count : 0, 0);
  if (shortcuts_.empty()) return;
  positions_.reserve(bands_.size());
  for (std::size_t position = 0; position < bands_.size(); ++position) index(position);
}

void Bands::index(std::size_t position) {
  const BandKey key = bands_[position].key();
  const auto value = static_cast<HashIndex::Value>(position);
  positions_.insert(hash_small_key(key), value);
  shortcuts_[key / 2 % shortcut_count] = value;
}

}  // namespace muster::buckets
