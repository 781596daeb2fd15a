#include <array>
#include <string>

#include <gtest/gtest.h>

#include "heap_meter.hpp"
#include "matching/engine.hpp"
#include "support/host.hpp"

namespace muster::test {
namespace {

using bench::HeapMeter;

TicketId enqueue(Matchmaker& matchmaker, std::uint64_t first_player, std::size_t size,
                 double rating, TicketRequest request = {}) {
  std::array<Player, 5> players;
  for (std::size_t seat = 0; seat < size; ++seat)
    players[seat] = {PlayerId{first_player + seat}, rating};
  request.players = std::span{players}.first(size);
  return matchmaker.enqueue(request).value();
}

/// Each ticket waits through a tick in a pool of its own, or in one that stays, and is cancelled.
void cycle(Matchmaker& matchmaker, std::uint64_t from, std::uint64_t to) {
  constexpr std::uint64_t batch = 100;
  Listener nobody;
  for (std::uint64_t first = from; first < to; first += batch) {
    std::array<TicketId, batch> tickets{};
    for (std::uint64_t number = first; number < first + batch; ++number) {
      const std::string region = number % 10 == 0 ? std::to_string(number) : "eu";
      tickets[number - first] =
          enqueue(matchmaker, 3 * number, 3, static_cast<double>(number % 3000),
                  {.mode = ModeId{3}, .attributes = std::array{Attribute{"region", region}}});
    }
    matchmaker.tick(Time{}, nobody);
    for (std::uint64_t number = first; number < first + batch; ++number) {
      ASSERT_TRUE(number % 2 == 0 ? matchmaker.cancel(tickets[number - first])
                                  : matchmaker.cancel(PlayerId{3 * number + 1}));
    }
  }
  matchmaker.admit(Time{}, nobody);
}

TEST(Memory, AMillionEnqueueAndCancelCyclesLeaveEveryIndexEmptyAndMemoryFlat) {
  Matchmaker matchmaker{Rules::defaults(), small_options()};
  cycle(matchmaker, 0, 30'000);
  const HeapMeter heap;
  cycle(matchmaker, 30'000, 1'030'000);
  EXPECT_LT(heap.bytes(), 4096);
  EXPECT_LT(heap.peak_bytes(), 256 * 1024);
  EXPECT_EQ(matching::Engine::of(matchmaker).store().index_sizes(),
            matching::TicketStore::IndexSizes{});
  EXPECT_EQ(matchmaker.counts(), QueueCounts{});
}

TEST(Memory, CancelsBehindATicketThatStaysLeaveNothingBehind) {
  Matchmaker matchmaker{Rules{.modes = {mode(5, 2)}}, small_options()};
  Listener nobody;
  enqueue(matchmaker, 0, 1, 1500);
  const auto churn = [&](int cycles) {
    for (; cycles > 0; --cycles) {
      ASSERT_TRUE(matchmaker.cancel(enqueue(matchmaker, 1, 1, 1500)));
      matchmaker.admit(Time{}, nobody);
    }
  };
  churn(100);
  const HeapMeter heap;
  churn(100'000);
  EXPECT_LT(heap.peak_bytes(), 4096);
}

TEST(Memory, OnlyAThreadsFirstSubmissionAllocates) {
  Matchmaker matchmaker{Rules::defaults(), {.submitting_threads = 1}};
  Listener nobody;
  ASSERT_TRUE(matchmaker.ask());
  for (int round = 0; round < 3; ++round) {
    const HeapMeter heap;
    const std::array players{Player{PlayerId{1}}, Player{PlayerId{2}}};
    while (matchmaker.enqueue({.players = players, .payload = "a payload"})) {
    }
    while (matchmaker.cancel(PlayerId{1})) {
    }
    EXPECT_EQ(heap.allocations(), 0);
    matchmaker.admit(Time{}, nobody);
  }
}

// What a tick allocates is for its bands, which these ticks have the same of.
TEST(Memory, AWarmedUpTickAllocatesNothingPerTicket) {
  Matchmaker matchmaker{Rules{.modes = {mode(5, 2)}},
                        {.threads = 1, .queue_bytes = std::size_t{32} << 20U}};
  Listener nobody;
  std::uint64_t number = 0;
  const auto allocations_for = [&](std::uint64_t tickets) {
    for (const std::uint64_t end = number + tickets; number < end; ++number) {
      const TicketId ticket =
          enqueue(matchmaker, 5 * number, 1 + number % 3, 1500 + static_cast<double>(number % 97));
      EXPECT_TRUE(number % 10 != 0 || matchmaker.cancel(ticket));
    }
    const HeapMeter heap;
    matchmaker.tick(Time{}, nobody);
    EXPECT_LT(matchmaker.counts().tickets, 100);
    return heap.allocations();
  };
  for (int warming = 0; warming < 2; ++warming) allocations_for(100'000);
  const std::size_t for_few = allocations_for(1000);
  EXPECT_LT(allocations_for(100'000), 2 * for_few + 300);
}

TEST(Memory, TheQueuesOfARushGiveBackTheirSlabs) {
  buckets::BlockCache memory{0};
  const HeapMeter heap;
  {
    buckets::Queue queue{memory};
    memory.set_rush(0, 1'000'000);
    for (std::uint32_t id = 1; id < 1000; ++id) queue.push({{0, 1000ULL * id}, 0, id});
    memory.set_rush(0, 0);
    EXPECT_GT(heap.bytes(), 1'000'000);
    EXPECT_EQ(queue.oldest(999).back().slot, 999);
  }
  EXPECT_EQ(heap.bytes(), 0);
}

TEST(Memory, ARushOfTicketsThatAreTurnedAwayTakesNoneForTheirRecords) {
  const std::string payload(500, 'p');
  const std::array range{Attribute{"min_rating", "0"}};
  for (const std::size_t attributes : {0U, 1U}) {
    Matchmaker matchmaker{Rules{.modes = {mode(5, 2)}},
                          {.threads = 1, .queue_bytes = std::size_t{32} << 20U}};
    for (int ticket = 0; ticket < 30'000; ++ticket)
      enqueue(matchmaker, 1, 1, 1500,
              {.attributes = std::span{range}.first(attributes), .payload = payload});
    const HeapMeter heap;
    Listener nobody;
    matchmaker.tick(Time{}, nobody);
    EXPECT_EQ(matchmaker.counts().tickets, 1);
    EXPECT_LT(heap.peak_bytes(), 30'000 * 200);
  }
}

// A search that looked at every waiting ticket would need memory for each.
TEST(Memory, ATickLooksOnlyAtTheFrontsOfLongQueues) {
  Matchmaker matchmaker{Rules{.modes = {mode(5, 2)}},
                        {.threads = 1, .queue_bytes = std::size_t{32} << 20U}};
  constexpr std::uint64_t trios = 200'000;
  for (std::uint64_t trio = 0; trio < trios; ++trio) {
    enqueue(matchmaker, 3 * trio, 3, 1000 + static_cast<double>(trio % 9973) / 10);
  }
  // Each is in reach of many trios, but of no other duo.
  for (const std::uint64_t duo : {0U, 1U, 2U}) {
    enqueue(matchmaker, 3 * trios + 2 * duo, 2, 1000 + 500 * static_cast<double>(duo));
  }
  Listener nobody;
  matchmaker.admit(Time{}, nobody);

  const HeapMeter heap;
  for (const Duration now : {0s, 1s, 15s}) matchmaker.tick(Time{now}, nobody);
  EXPECT_EQ(matchmaker.counts().tickets, trios + 3);
  matchmaker.tick(Time{20s}, nobody);
  EXPECT_EQ(matchmaker.counts().tickets, trios - 1);
  EXPECT_LT(heap.peak_bytes(), 4 * trios);
}

}  // namespace
}  // namespace muster::test
