#include "buckets/bands.hpp"

#include <utility>

namespace muster::buckets {

void Band::reuse_as(BandKey key) {
  key_ = key;
  for_each_queue([](Queue& queue) { queue.clear(); });
  largest_party_ = pushes_ = arrivals_ = 0;
}

void Band::push(const EntryToFile& filing, BlockCache& memory) {
  Queue* queue = find(filing);
  if (queue == nullptr) {
    queue = filing.is_keyed() ? &add_keyed_queue(filing.size_or_key, memory)
                              : &add_queue(filing.size_or_key, memory);
  }
  count_push();
  filing.push_to(*queue);
  if (filing.is_arrival) return;
  queue->forget_arrivals();
  forget_arrivals(1);
}

Queue& Band::add_queue(std::size_t party_size, BlockCache& memory) {
  while (queues_.size() < party_size) queues_.emplace_back(memory);
  largest_party_ = party_size;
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

void Bands::push(const EntryToFile& filing, BlockCache& memory) {
  if (bands_.empty() && listed_.size() < most_listed) {
    if (listed_.size() == 1) listed_.reserve(most_listed / 4);
    return listed_.push_back(filing);
  }
  file_listed(memory);
  file(filing, memory);
}

void Bands::file(const EntryToFile& filing, BlockCache& memory) {
  Band* const band = find(filing.band);
  (band != nullptr ? *band : add(filing.band)).push(filing, memory);
}

void Bands::file_listed(BlockCache& memory) {
  if (listed_.empty()) return;  // Several tasks can be here at once.
  for (const EntryToFile& filing : std::exchange(listed_, {})) file(filing, memory);
}

void Bands::erase(const EntryToFile& filing) {
  std::erase_if(listed_, [&](const EntryToFile& each) {
    return each.entry.seniority == filing.entry.seniority;
  });
  Band* const band = find(filing.band);
  if (Queue* const queue = band != nullptr ? band->find(filing) : nullptr)
    queue->erase(filing.entry.seniority);
}

void Bands::list(std::span<Band> bands) {
  listed_.clear();
  for (Band& band : bands) {
    const auto add_all = [&](Queue& queue, KeyedQueue::Key size_or_key) {
      for (const Entry& entry : queue.oldest(queue.size())) {
        listed_.push_back({entry, size_or_key, band.key(), queue.is_marked(),
                           !(entry.seniority < queue.first_arrival())});
      }
    };
    for (std::size_t size = 1; size <= band.largest_party(); ++size)
      add_all(band.queue(size), size);
    for (auto& [key, queue] : band.keyed_queues()) add_all(queue, key);
  }
  bands_ = std::vector<Band>{};
  positions_ = {};
  shortcuts_ = std::vector<HashIndex::Value>{};
}

void Bands::tidy(BlockCache& memory) {
  file_listed(memory);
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

std::span<Band> TemporaryBands::file(std::span<EntryToFile> listed) {
  // A queue must get its arrivals last.
  std::ranges::sort(listed, {}, [](const EntryToFile& each) {
    return std::pair{each.band, each.is_arrival};
  });
  std::size_t count = 0;
  for (const EntryToFile& filing : listed) {
    if (count == 0 || bands_[count - 1].key() != filing.band) {
      if (count == bands_.size()) bands_.emplace_back(filing.band);
      bands_[count++].reuse_as(filing.band);
    }
    bands_[count - 1].push(filing, memory_);
  }
  return std::span{bands_}.first(count);
}

}  // namespace muster::buckets
