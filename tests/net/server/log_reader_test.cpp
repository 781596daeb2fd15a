#include "server/storage/log_reader.hpp"

#include <gtest/gtest.h>

namespace muster::net {
namespace {

/// The batches after which a snapshot of that size is wanted, if each has `bytes`.
std::size_t batches_until_a_snapshot(std::size_t snapshot_bytes, std::size_t bytes) {
  LogEnd end;
  end.note_snapshot(snapshot_bytes);
  while (!end.wants_snapshot(StorageSettings{}.log_bytes)) end.note_batch(0, bytes);
  return end.later_batches;
}

TEST(Snapshots, ComeLessOftenTheLargerTheyAre) {
  EXPECT_EQ(batches_until_a_snapshot(1000, 200), 20'001);
  EXPECT_EQ(batches_until_a_snapshot(1000, std::size_t{1} << 20U), 257);
  EXPECT_GT(batches_until_a_snapshot(150'000'000, 200), 240'000);
}

}  // namespace
}  // namespace muster::net
