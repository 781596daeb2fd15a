#include "buckets/hash_index.hpp"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>

namespace muster::buckets {

void HashIndex::reserve(std::size_t count, const std::function<void(std::span<std::byte>)>& touch) {
  if (count <= capacity()) return;
  if (count > std::numeric_limits<Hash>::max()) throw std::bad_alloc{};
  const std::size_t groups = count * 2 / 9 + 1;
  LargeVector<Group> grown;
  grown.reserve(groups);
  if (touch) touch({reinterpret_cast<std::byte*>(grown.data()), groups * sizeof(Group)});
  grown.resize(groups);
  const LargeVector<Group> old = std::exchange(groups_, std::move(grown));
  group_count_ = groups;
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
  std::size_t at = home_of(hash);
  for (std::size_t left = group_count_; left > 0; --left, at = next(at)) {
    Group& group = groups_[at];
    for (unsigned places = group.places_of(hash); places != 0; places &= places - 1) {
      const std::size_t place = first_of(places);
      if (group.values[place] != value) continue;
      group.hashes[place] = group.hashes[--group.used];
      group.values[place] = group.values[group.used];
      for (std::size_t before = home_of(hash); before != at; before = next(before))
        --groups_[before].passed;
      --size_;
      return;
    }
    if (group.passed == 0) return;
  }
}

// Those that have to look past their home group wait until the end, by when that has been fetched.
void HashIndex::Shard::insert(std::span<const Pair> pairs) {
  constexpr std::size_t lead = 32;
  own_.resize(std::max(own_.size(), pairs.size() + lead));
  Pair* const own = own_.data();
  Group* const groups = index_.groups_.data();
  const auto home_of = [count = index_.group_count_](Pair pair) {
    return pair.hash * count >> 32U;
  };

  std::size_t count = 0;
  for (const std::size_t begin = begin_, width = end_ - begin_; const Pair pair : pairs) {
    own[count] = pair;
    count += static_cast<std::size_t>(home_of(pair) - begin < width) &
             static_cast<std::size_t>(pair.value != none);
  }
  for (const Pair pair : std::span{own, std::min(count, lead)}) index_.prefetch(pair.hash);

  std::size_t waiting = 0;
  for (std::size_t at = 0; at < count; ++at) {
    buckets::prefetch(groups + home_of(own[at + lead]));
    const Pair pair = own[at];
    Group& home = groups[home_of(pair)];
    if (home.is_open_to(pair.hash)) [[likely]] {
      home.put(pair.hash, pair.value);
    } else {
      buckets::prefetch(&home + 1);
      own[waiting++] = pair;
    }
  }
  inserted_ += count;
  for (const Pair pair : std::span{own, waiting}) {
    if (insert_past_home(pair)) continue;
    left_out_.push_back(pair.value);
    --inserted_;
  }
}

bool HashIndex::Shard::insert_past_home(Pair pair) {
  const std::span<Group> groups =
      std::span{index_.groups_}.first(end_).subspan(index_.home_of(pair.hash));
  const auto last = std::ranges::find_if(groups, [pair](const Group& each) {
    return each.passed == 0 || each.places_of(pair.hash) != 0;
  });
  if (last == groups.end() || last->places_of(pair.hash) != 0) return false;
  const auto roomy =
      std::ranges::find_if(groups, [](const Group& each) { return each.used < Group::places; });
  if (roomy == groups.end()) return false;
  for (Group& full : std::span{groups.begin(), roomy}) ++full.passed;
  roomy->put(pair.hash, pair.value);
  return true;
}

}  // namespace muster::buckets
