#include <thread>

#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

constexpr std::size_t crowd = 20'000;

void enqueue_crowd(Host& host) {
  for (std::size_t index = 0; index < crowd; ++index) host.solo(static_cast<double>(index % 1000));
}

TEST(Tasks, RunInTheHostsArenaWhileTheListenerStaysOutside) {
  class Outside : public Host {
   public:
    using Host::Host;
    void on_match_found(const Match& match) override {
      EXPECT_NE(tbb::this_task_arena::max_concurrency(), 77);
      EXPECT_EQ(std::this_thread::get_id(), owner_);
      Host::on_match_found(match);
    }

   private:
    std::thread::id owner_ = std::this_thread::get_id();
  };

  tbb::task_arena arena{77, 76};
  std::atomic<int> entries = 0;
  Outside host{mode(1, 2), {.run_in_arena = [&](const auto& work) {
                 ++entries;
                 arena.execute(work);
               }}};
  enqueue_crowd(host);
  host.tick(0s);
  EXPECT_GT(entries, 0);
  EXPECT_EQ(host.games.size(), crowd / 2);
}

TEST(Tasks, EnterTheHostsArenaOnlyFromTheOwnerAndNeverTwice) {
  std::atomic<int> depth = 0;
  Host host{Rules::defaults(), {.run_in_arena = [&](const auto& work) {
              EXPECT_EQ(++depth, 1);
              work();
              --depth;
            }}};
  for (int ticket = 0; ticket < 5000; ++ticket) {
    for (const ModeId sparse : {ModeId{0}, ModeId{4}}) host.solo(11 * ticket, {.mode = sparse});
  }
  host.tick(0s);
  EXPECT_GT(host.games.size(), 3000);
}

TEST(Tasks, AreNotCancelledWithATaskGroupOfTheHosts) {
  Host host{mode(1, 2), {}};
  enqueue_crowd(host);
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    host.tick(0s);
  });
  EXPECT_EQ(host.games.size(), crowd / 2);
}

}  // namespace
}  // namespace muster::test
