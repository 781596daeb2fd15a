#include <array>
#include <atomic>
#include <map>
#include <random>
#include <thread>

#include <gmock/gmock.h>
#include <oneapi/tbb/global_control.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

/// Submits until the answer is not "busy". The owner's ticks make room.
template <class Submit>
auto persistently(const Submit& submit) {
  auto result = submit();
  for (; !result && result.error().code == Code::busy; result = submit()) std::this_thread::yield();
  return result.value();
}

/// Runs each body on a thread of its own, and ticks until all have returned and been heard.
void tick_beside(Host& host, const std::vector<std::function<void()>>& bodies) {
  std::atomic<std::size_t> running = bodies.size();
  std::vector<std::jthread> threads;
  threads.reserve(bodies.size());
  for (const auto& body : bodies) {
    threads.emplace_back([&] {
      body();
      --running;
    });
  }
  for (; running > 0; std::this_thread::yield()) host.tick(0s);
  host.tick(0s);
}

TEST(Concurrency, ACancelFromAnotherThreadEndsInCancelledOrMatchedAndNeverBoth) {
  constexpr std::size_t tickets = 20'000;
  Host host{mode(1, 2)};
  std::vector<std::atomic<TicketId>> ids(tickets);
  const auto enqueue_all = [&] {
    for (std::size_t number = 0; number < tickets; ++number) {
      const std::array players{Player{PlayerId{number}, 1500}};
      ids[number] = persistently([&] { return host.matchmaker.enqueue({.players = players}); });
      // Pauses vary how far the cancels lag, so that they land before, in and after ticks.
      if (number % 500 == 0) std::this_thread::sleep_for(1ms);
    }
  };
  const auto cancel_all = [&] {
    for (const std::atomic<TicketId>& id : ids) {
      while (id == TicketId{}) std::this_thread::yield();
      persistently([&] { return host.matchmaker.cancel(id.load()); });
      EXPECT_LE(host.matchmaker.counts().tickets, tickets);
    }
  };
  tick_beside(host, {enqueue_all, cancel_all});

  std::map<TicketId, int> endings;
  for (const auto& game : host.games) {
    for (const TicketId ticket : game.tickets()) ++endings[ticket];
  }
  std::vector<TicketId> cancelled;
  for (const auto& failure : host.failed) ++endings[cancelled.emplace_back(failure.ticket)];
  std::vector<TicketId> answered_as_cancelled;
  for (const auto& answer : host.answers) {
    if (answer.cancelled) answered_as_cancelled.push_back(*answer.cancelled);
  }
  EXPECT_EQ(endings.size(), tickets);
  EXPECT_THAT(endings, testing::Each(testing::Pair(testing::_, 1)));
  EXPECT_EQ(host.answers.size(), tickets);
  EXPECT_EQ(answered_as_cancelled, cancelled);
}

TEST(Concurrency, ACancelNeverOvertakesItsEnqueueOnAnotherThread) {
  constexpr std::size_t pairs = 3;
  constexpr std::uint64_t tickets_each = 10'000;
  Host host{mode(5, 2)};
  std::array<std::atomic<std::uint64_t>, pairs> enqueued{};
  std::vector<std::function<void()>> bodies;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const auto leader = [pair](std::uint64_t number) { return 3 * (pair * tickets_each + number); };
    bodies.emplace_back([&, pair, leader] {
      for (std::uint64_t number = 0; number < tickets_each; enqueued[pair] = ++number) {
        const std::uint64_t id = leader(number);  // Trios never match, and take several cells.
        const std::array trio{Player{PlayerId{id}}, Player{PlayerId{id + 1}},
                              Player{PlayerId{id + 2}}};
        persistently([&] { return host.matchmaker.enqueue({.players = trio}); });
      }
    });
    bodies.emplace_back([&, pair, leader] {
      for (std::uint64_t number = 0; number < tickets_each; ++number) {
        while (enqueued[pair] <= number) std::this_thread::yield();
        persistently([&] { return host.matchmaker.cancel(PlayerId{leader(number) + 2}); });
      }
    });
  }
  tick_beside(host, bodies);
  EXPECT_EQ(host.failed.size(), pairs * tickets_each);
  EXPECT_EQ(host.matchmaker.counts(), QueueCounts{});
}

TEST(Concurrency, ThreadsThatRaceToQueueTheSamePlayersGetOneTicketEach) {
  constexpr std::uint64_t players = 5000;
  Host host{mode(1, 2)};
  const auto enqueue_all = [&] {
    for (std::uint64_t id = 0; id < players; ++id) {
      const std::array solo{Player{PlayerId{id}, 101 * static_cast<double>(id)}};
      persistently([&] { return host.matchmaker.enqueue({.players = solo}); });
    }
  };
  tick_beside(host, {enqueue_all, enqueue_all, enqueue_all});
  EXPECT_EQ(host.accepted.size(), players);
  EXPECT_EQ(host.rejected.size(), 2 * players);
  EXPECT_THAT(host.games, testing::IsEmpty());
}

/// Enough tickets for every parallel path: dense bands, thousands of sparse ones, many pools, long
/// runs for the queue writer, and overdue tickets.
std::string transcript_on(std::size_t threads) {
  const tbb::global_control limit{tbb::global_control::max_allowed_parallelism, threads};
  Rules rules = Rules::defaults();
  rules.modes.push_back(mode(4, 25));
  Host host{rules, {.threads = threads, .expected_players = 100'000}};
  std::mt19937_64 random{7};
  for (const Duration now : {0s, 1s, 12s, 200s}) {
    for (int count = 0; count < 12'000; ++count) {
      const std::string region = random() % 4 == 0 ? std::to_string(random() % 200) : "";
      const std::uint64_t range = random() % 2 == 0 ? 300 : 30'000;
      host.party(std::vector(1 + random() % 5 / 3, static_cast<double>(random() % range)),
                 {.mode = static_cast<ModeId>(random() % rules.modes.size()),
                  .attributes = std::array{Attribute{"region", region}}});
    }
    EXPECT_TRUE(host.matchmaker.cancel(PlayerId{host.next_player - 1}));
    host.tick(now);
  }
  EXPECT_GT(host.games.size(), 5000);
  EXPECT_GT(host.failed.size(), 100);
  return host.transcript;
}

TEST(Concurrency, EventsAreTheSameOnAnyNumberOfThreads) {
  const std::string alone = transcript_on(1);
  EXPECT_TRUE(transcript_on(2) == alone);
  EXPECT_TRUE(transcript_on(8) == alone);
}

}  // namespace
}  // namespace muster::test
