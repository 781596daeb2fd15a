#include "buckets/hash_index.hpp"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>

namespace muster::buckets {

void HashIndex::reserve(std::size_t count) {
  if (count <= capacity()) return;
  if (count > std::numeric_limits<Hash>::max()) throw std::bad_alloc{};
  const LargeVector<Group> old = std::exchange(groups_, LargeVector<Group>(count * 2 / 9 + 1));
  group_count_ = groups_.size();
  capacity_ = group_count_ * 9 / 2;
  size_ = 0;
  for (const Group& group : old) {
    for (std::size_t at = 0; at < group.used; ++at) insert(group.hashes[at], group.values[at]);
  }
}

void HashIndex::clear() {
  std::ranges::fill(groups_, Group{});
  size_ = 0;
}

void HashIndex::erase(Hash hash, Value value) {
  for (std::size_t at = home_of(hash);; at = next(at)) {
    Group& group = groups_[at];
    for (unsigned places = group.places_of(hash); places != 0; places &= places - 1) {
      const std::size_t place = first_of(places);
      if (group.values[place] != value) continue;
      group.hashes[place] = group.hashes[--group.used];
      group.values[place] = group.values[group.used];
      --size_;
      return;
    }
    assert(group.passed > 0);
    --group.passed;
  }
}

}  // namespace muster::buckets
