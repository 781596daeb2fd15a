#include "matching/search/scope.hpp"

#include <algorithm>

namespace muster::matching {

Scope Scope::around(Rating rating, Points radius) const {
  const auto lowest = static_cast<Rating>(std::max(rating - radius, -highest_rating));
  const auto highest = static_cast<Rating>(std::min(rating + radius, highest_rating));
  Scope nearby = *this;
  nearby.bands = {
      std::ranges::lower_bound(bands, mode->band_of(lowest, false), {}, &buckets::Band::key),
      std::ranges::upper_bound(bands, mode->band_of(highest, true), {}, &buckets::Band::key)};
  return nearby;
}

void Scope::count(PartyCounts& counts) const {
  counts.assign(mode->largest_party() + 1, 0);
  for (const buckets::Band& band : bands) {
    for (std::size_t size = 1; size <= band.largest_party(); ++size) {
      counts[size] += band.count(size);
    }
  }
}

QueueCounts Scope::total() const {
  QueueCounts counts;
  for (buckets::Band& band : bands) {
    for (const buckets::KeyedQueue& keyed_queue : band.keyed_queues()) {
      counts.tickets += keyed_queue.queue.size();
      counts.players += keyed_queue.queue.size() * Kind::of(keyed_queue).players;
    }
    for (std::size_t size = 1; size <= band.largest_party(); ++size) {
      counts.tickets += band.count(size);
      counts.players += band.count(size) * size;
    }
  }
  return counts;
}

}  // namespace muster::matching
