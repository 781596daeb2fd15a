#include "server/tick_schedule.hpp"

#include <gtest/gtest.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

TEST(TickSchedule, PartsAlternateWithPausesAndTheNextTickKeepsItsInterval) {
  net::TickSchedule schedule{Time{}};
  EXPECT_EQ(schedule.next_part_at(1s), Time{1s});
  schedule.begin_part(Time{1s});
  EXPECT_EQ(schedule.end_part(Time{1004ms}, false), std::nullopt);
  EXPECT_EQ(schedule.next_part_at(1s), Time{1006ms});
  schedule.begin_part(Time{1006ms});
  EXPECT_EQ(schedule.end_part(Time{1009ms}, true), 7ms);
  EXPECT_EQ(schedule.next_part_at(1s), Time{2s});
}

}  // namespace
}  // namespace muster::test
