#include <array>
#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

std::string crowded_evening(std::size_t threads) {
  Rules rules = with_ping(with_roles());
  rules.modes[0].bot_fill_after = 20s;
  Host host{rules, {.threads = threads}};
  std::mt19937_64 random{1};
  const std::array seats{tank, damage, damage, support, support};
  const std::array playing{Player{.id = PlayerId{0}, .rating = 500}};
  for (std::uint64_t tick = 0; tick < 4; ++tick) {
    for (int ticket = 0; ticket < 2500; ++ticket) {
      const std::size_t seat = random() % 4;
      const auto rating = static_cast<double>(random() % 600 + random() % 600);
      std::vector<Player> party(
          1 + random() % 2, {.rating = rating, .pings = random() % 2 == 0 ? near_east : near_both});
      for (std::size_t at = 0; at < party.size(); ++at)
        party[at].roles = std::span{seats}.subspan(seat + at, 1);
      host.join(party, {.ranked = random() % 4 != 0,
                        .recent = std::array{PlayerId{host.next_player - 1}}});
    }
    for (const bool ranked : {true, false}) {
      const std::array parties{TicketRequest{.players = playing, .ranked = ranked}};
      EXPECT_TRUE(
          host.matchmaker.offer({.match = MatchId{~tick - (ranked ? 0 : 100)},
                                 .teams = std::array{OfferedTeam{parties, 4}, OfferedTeam{}},
                                 .datacenter = east}));
    }
    host.tick(tick * 8s);
  }
  EXPECT_GT(host.games.size(), 500);
  EXPECT_GE(host.backfills.size(), 8);
  return host.transcript;
}

TEST(Concurrency, SearchesAreTheSameOnAnyNumberOfThreads) {
  const std::string expected = crowded_evening(1);
  for (const std::size_t threads : {2U, 8U})
    EXPECT_TRUE(crowded_evening(threads) == expected) << threads;
}

TEST(Concurrency, NamesCanBeReadWhileTheRulesAreReplaced) {
  Host host{mode(1, 2)};
  const std::jthread reader{[&](const std::stop_token& stop) {
    for (int number = 0; !stop.stop_requested(); number = (number + 1) % 200) {
      const std::string name = std::to_string(number);
      const std::optional<ModeId> id = host.matchmaker.find_mode(name);
      EXPECT_TRUE(!id || host.matchmaker.name_of(*id) == name);
      EXPECT_EQ(host.matchmaker.counts().tickets, 0);
    }
  }};
  for (int number = 0; number < 200; ++number) {
    ASSERT_FALSE(host.matchmaker.replace_rules({.modes = {{std::to_string(number)}}}));
    host.tick(number * 1s);
  }
}

}  // namespace

}  // namespace muster::test
