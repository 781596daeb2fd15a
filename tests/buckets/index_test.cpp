#include <algorithm>
#include <map>
#include <set>

#include "buckets/hash_index.hpp"
#include "buckets/id_index.hpp"
#include "buckets/record_store.hpp"
#include "support/property.hpp"

namespace muster::test {
namespace {

using buckets::HashIndex;
using buckets::Slot;

RC_GTEST_PROP(HashIndex, BehavesLikeASetEvenWhenHashesCollide, ()) {
  // Few hashes, some at the very end of the table, so that runs are long and wrap around.
  const auto hash_of = [](std::uint32_t key) { return ~(key % 7 * 0x1F00'0000U); };
  HashIndex index;
  std::set<std::uint32_t> model;
  for (int step = 0; step < 60; ++step) {
    const auto key = between<std::uint32_t>(0, 30);
    const auto is_key = [key](HashIndex::Value value) { return value == key; };
    RC_ASSERT(index.find(hash_of(key), is_key) == (model.contains(key) ? key : HashIndex::none));
    RC_ASSERT(index.try_insert(hash_of(key), key, is_key) == model.insert(key).second);
    if (one_in(3)) {
      index.erase(hash_of(key), key);
      model.erase(key);
    }
    RC_ASSERT(index.size() == model.size());
  }
}

RC_GTEST_PROP(HashIndex, ShardsTakeEachHashAtMostOnceAndOnlyFromItsFirstPair, ()) {
  // Hashes crowd together, so that groups overflow, also at the ends of shards.
  std::vector<HashIndex::Pair> pairs;
  for (std::uint32_t value = 0; value < 80; ++value)
    pairs.push_back({(between(1U, 5U) << 30U) - between(1U, 20U), value});
  HashIndex index;
  index.reserve(pairs.size());
  const auto earlier = between<std::size_t>(0, 30);
  for (const auto [hash, value] : std::span{pairs}.first(earlier)) index.insert(hash, value);

  std::set<HashIndex::Value> left_out;
  for (std::size_t count = between<std::size_t>(1, 4), number = 0; number < count; ++number) {
    HashIndex::Shard shard{index, number, count};
    shard.insert(std::span{pairs}.subspan(earlier, 25));
    shard.insert(std::span{pairs}.subspan(earlier + 25));
    index.count_in(shard.inserted());
    left_out.insert(shard.left_out().begin(), shard.left_out().end());
  }
  RC_ASSERT(index.size() + left_out.size() == pairs.size());
  std::set<HashIndex::Hash> seen;
  for (const HashIndex::Pair pair : pairs) {
    const bool is_first = seen.insert(pair.hash).second;
    const bool is_found = index.find(pair.hash, [pair](HashIndex::Value value) {
      return value == pair.value;
    }) != HashIndex::none;
    RC_ASSERT(is_found != left_out.contains(pair.value));
    RC_ASSERT(is_first || !is_found || pair.value < earlier);
    index.erase(pair.hash, pair.value);
  }
  RC_ASSERT(index.size() == 0U);
}

TEST(HashKey, SpreadsSequentialKeysAndKeysThatShareTheirLowBits) {
  for (const unsigned shift : {0U, 12U, 32U, 48U}) {
    std::vector<int> counts(256);
    for (std::uint64_t key = 0; key < 25'600; ++key)
      ++counts[buckets::hash_key(key << shift) >> 24U];
    EXPECT_LT(std::ranges::max(counts), 150) << shift;
  }
}

TEST(IdIndex, FindsIdsThatCameOutOfOrderUntilTheyAreSwept) {
  buckets::IdIndex index;
  for (const Slot id : {2U, 7U, 9U, 4U, 1U}) index.insert(id, 100 + id);
  EXPECT_EQ(index.find(4), 104);
  EXPECT_EQ(index.find(1), 101);
  EXPECT_EQ(index.find(5), buckets::no_slot);
  index.sweep([](buckets::IdIndex::Entry entry) { return entry.id == 4; });
  EXPECT_EQ(index.find(4), buckets::no_slot);
  EXPECT_EQ(index.find(9), 109);
}

RC_GTEST_PROP(GuessedSearch, FindsThePlaceHoweverBadTheGuess, ()) {
  std::vector<std::uint64_t> ids{between<std::uint64_t>(0, 9)};
  for (int more = between(0, 40); more > 0; --more)
    ids.push_back(ids.back() + one_of<std::uint64_t>({1, 1, 2, 1000}));
  const std::span<const std::uint64_t> all = ids;
  const std::uint64_t id =
      one_in(9) ? UINT64_MAX
                : all[between<std::size_t>(0, all.size() - 1)] + between<std::uint64_t>(0, 1);
  const auto is_before = [id](std::uint64_t other) { return other < id; };
  for (const std::size_t guess :
       {buckets::guess_position(all, id, std::identity{}), between<std::size_t>(0, all.size() - 1)})
    RC_ASSERT(buckets::search_from(all, guess, is_before) - all.begin() ==
              std::ranges::count_if(all, is_before));
}

RC_GTEST_PROP(RecordStore, NeverLetsRecordsOverlap, ()) {
  buckets::RecordStore store;
  std::map<Slot, std::vector<std::byte>> model;
  for (int step = 0; step < 30; ++step) {
    if (one_in(10)) {
      std::erase_if(model, [](const auto& /*record*/) { return one_in(2); });
      std::vector<Slot> kept(model.size());
      std::ranges::transform(model, kept.begin(), [](const auto& record) { return record.first; });
      store.keep_only(kept);
    }
    if (!model.empty() && one_in(3)) {
      store.release(model.begin()->first);
      RC_ASSERT_FALSE(store.holds(model.begin()->first));
      model.erase(model.begin());
      continue;
    }
    const std::vector record(one_of<std::size_t>({1, 64, 65, 129, 700, 20'000}),
                             static_cast<std::byte>(step));
    const Slot slot = store.allocate(record.size());
    RC_ASSERT(model.emplace(slot, record).second);
    std::ranges::copy(record, store.at(slot));
  }
  RC_ASSERT(store.size() == model.size());
  for (const auto& entry : model) {
    RC_ASSERT(store.holds(entry.first));
    RC_ASSERT(std::equal(entry.second.begin(), entry.second.end(), store.at(entry.first)));
  }
}

}  // namespace
}  // namespace muster::test
