#include "server/tick_schedule.hpp"

#include <gtest/gtest.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

TEST(TickSchedule, PartsAlternateWithPausesAndTheNextTickKeepsItsInterval) {
  net::TickSchedule schedule{Time{}};
  EXPECT_EQ(schedule.next_part_at(1s), Time{1s});
  EXPECT_EQ(schedule.begin_part(Time{1s}, 1s), 1024);
  EXPECT_EQ(schedule.end_part(Time{1004ms}, false), std::nullopt);
  EXPECT_EQ(schedule.next_part_at(1s), Time{1006ms});
  EXPECT_EQ(schedule.begin_part(Time{1006ms}, 1s), 1024);
  EXPECT_EQ(schedule.end_part(Time{1009ms}, true), 7ms);
  EXPECT_EQ(schedule.next_part_at(1s), Time{2s});
}

TEST(TickSchedule, ThePartsOfALongTickGrowUntilOneTakesAnyQueue) {
  net::TickSchedule schedule{Time{}};
  std::vector<std::size_t> sizes;
  for (const Duration now : {1000ms, 1500ms, 2000ms, 1'000'000ms}) {
    sizes.push_back(schedule.begin_part(Time{now}, 1s));
    schedule.end_part(Time{now}, false);
  }
  EXPECT_EQ(sizes, (std::vector<std::size_t>{1024, 2048, 4096, std::size_t{1} << 30U}));
}

}  // namespace
}  // namespace muster::test
