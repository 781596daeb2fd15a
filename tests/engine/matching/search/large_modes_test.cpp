#include <algorithm>
#include <random>
#include <set>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

std::vector<PlayerId> players_from(std::uint64_t first, std::uint64_t count) {
  std::vector<PlayerId> players;
  while (players.size() < count) players.push_back(PlayerId{first + players.size()});
  return players;
}

TEST(LargeModes, TheOnlyIntervalOfRatingsWithPlayersEnoughIsFound) {
  Host host{mode(1, 100)};
  std::vector<TicketId> planted(100);
  for (int count = 0; TicketId & ticket : planted) ticket = host.solo(1500 + count++ % 2 * 100);
  // Each half has nearer neighbours, who are too far from the other half.
  for (int count = 0; count < 40; ++count) {
    host.solo(1499 - count);
    host.solo(1601 + count);
  }
  host.tick(0s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_EQ(host.games[0].tickets(), planted);
}

TEST(LargeModes, EveryTicketInConflictIsReplaced) {
  Host host{mode(1, 100)};
  // Players 1 to 40 each avoid the next.
  for (std::uint64_t player = 1; player <= 40; player += 2) {
    host.solo(1500, {.recent = players_from(player + 1, 1)});
    host.solo(1500);
  }
  solos(host, 79, {.rating = 1530});
  host.tick(0s);
  EXPECT_THAT(host.games, testing::IsEmpty());
  host.solo(1530);
  host.tick(1s);
  EXPECT_EQ(host.games.size(), 1);
}

TEST(LargeModes, OlderTicketsThatAvoidManyHoldNobodyUp) {
  Host host{mode(1, 100)};
  for (int count = 0; count < 10; ++count) host.solo(1500, {.blocked = players_from(11, 60)});
  host.tick(0s);
  const std::vector<TicketId> others = solos(host, 100, {.rating = 1500});
  host.tick(1s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_EQ(host.games[0].tickets(), others);
}

TEST(LargeModes, RecentOpponentsPlayAsAlliesWhenThereAreFewTeams) {
  Host host{mode(10, 2)};
  for (std::uint64_t player = 1; player <= 20; player += 2) {
    host.solo(1500, {.recent = players_from(player + 1, 1)});
    host.solo(1500);
  }
  host.tick(0s);
  EXPECT_EQ(host.games.size(), 1);
}

TEST(LargeModes, ARunningQueueWithLongListsKeepsMoving) {
  Host host{mode(1, 100), {.threads = 1}};
  std::mt19937_64 random{1};
  constexpr std::size_t seconds = 15;
  constexpr std::size_t rate = 300;
  for (std::size_t second = 1; second <= seconds; ++second) {
    for (std::size_t count = 0; count < rate; ++count) {
      std::set<PlayerId> recent;
      while (recent.size() < 99) recent.insert(PlayerId{1 + random() % 50'000});
      recent.erase(PlayerId{host.next_player});
      host.solo(std::normal_distribution<double>{1500, 300}(random),
                {.recent = std::vector<PlayerId>{recent.begin(), recent.end()}});
    }
    host.tick(second * 1s);
  }
  EXPECT_GE(100 * host.games.size(), seconds * rate * 7 / 10);
}

}  // namespace
}  // namespace muster::test
