#include "muster/replicated_list.hpp"

#include <array>
#include <map>
#include <string>

#include <gmock/gmock.h>

#include "muster/wire/codec.hpp"
#include "support/property.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;

std::map<std::uint64_t, std::pair<std::uint32_t, int>> contents_of(const ListView<int>& list) {
  std::map<std::uint64_t, std::pair<std::uint32_t, int>> contents;
  for (const auto& [id, changes, item] : list.entries()) contents[id] = {changes, item};
  return contents;
}

/// Keeps a copy that only the callbacks change.
struct Follower {
  void catch_up(const ReplicatedList<int>& list) {
    std::string bytes;
    wire::encode(list.delta_since(std::exchange(version, list.version())), bytes);
    replica.apply(wire::decode<ListDelta<int>>(bytes).value());
  }

  void note(const ListEntry<int>& entry, bool is_new) {
    RC_ASSERT(replica.find(entry.id)->item == entry.item);
    RC_ASSERT(told.insert_or_assign(entry.id, std::pair{entry.changes, entry.item}).second ==
              is_new);
  }

  std::uint64_t version = 0;
  std::map<std::uint64_t, std::pair<std::uint32_t, int>> told;
  Replica<int> replica{{.before_removal =
                            [this](const ListEntry<int>& entry) {
                              RC_ASSERT(replica.find(entry.id) != nullptr);
                              RC_ASSERT(told.erase(entry.id) == 1U);
                            },
                        .after_addition = [this](const auto& entry) { note(entry, true); },
                        .after_change = [this](const auto& entry) { note(entry, false); }}};
};

RC_GTEST_PROP(ReplicatedList, ReplicasConvergeHoweverFarBehind, ()) {
  ReplicatedList<int> list{between<std::size_t>(0, 6)};
  std::array<Follower, 3> followers;
  for (int step = between(0, 60); step > 0; --step) {
    const auto id = between<std::uint64_t>(0, 7);
    one_in(3) ? list.remove(id) : list.set(id, between(0, 3));
    if (!one_in(4)) continue;
    Follower& follower = followers.at(between<std::size_t>(0, 2));
    follower.catch_up(list);
    RC_ASSERT(contents_of(follower.replica) == contents_of(list));
    RC_ASSERT(follower.told == contents_of(list));
  }
}

TEST(ReplicatedList, RemovingTheFirstOfTenThousandSendsOneId) {
  ReplicatedList<int> list;
  for (std::uint64_t id = 1; id <= 10'000; ++id) list.set(id, 7);
  const std::uint64_t version = list.version();
  list.remove(1);
  const ListDelta<int> delta = list.delta_since(version);
  EXPECT_THAT(delta.removed, ElementsAre(1));
  std::string bytes;
  wire::encode(delta, bytes);
  EXPECT_EQ(bytes.size(), 1 + 4 + 8);
  EXPECT_EQ(list.entries().front().id, 10'000);
}

TEST(ReplicatedList, ChangesAreMergedUntilASnapshotIsNeeded) {
  ReplicatedList<int> list{1};
  list.set(1, 1);
  const std::uint64_t version = list.version();
  list.set(1, 2);
  list.set(1, 3);
  list.set(2, 1);
  list.remove(2);
  const ListDelta<int> merged = list.delta_since(version);
  EXPECT_TRUE(!merged.is_snapshot && merged.removed.empty());
  EXPECT_THAT(merged.entries, ElementsAre(ListEntry<int>{1, 2, 3}));
  EXPECT_TRUE(list.delta_since(list.version() + 1).is_snapshot);
  list.remove(1);
  EXPECT_TRUE(list.delta_since(version).is_snapshot);
}

TEST(ReplicatedList, AReplicaIsReadOnlyInItsCallbacks) {
  Replica<int> replica{
      {.after_addition = [&replica](const auto& /*entry*/) { replica.apply({.removed = {1}}); }}};
  EXPECT_THROW(replica.apply({.entries = {{1, 0, 5}}}), std::logic_error);
  EXPECT_EQ(replica.size(), 1);
}

}  // namespace
}  // namespace muster::test
