#include <algorithm>
#include <map>
#include <random>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

constexpr std::array only_east{Ping{east, 20ms}, Ping{west, 320ms}};
constexpr std::array only_west{Ping{east, 320ms}, Ping{west, 20ms}};

/// 5v5 with few tanks, in a small region to the west and a big one that it can never meet.
class TwoRegions : public Host {
 public:
  explicit TwoRegions(int arrivals_in_the_east)
      : Host{rules(), {.threads = 1}}, arrivals_in_the_east_{arrivals_in_the_east} {
    explains_timeouts = false;
  }

  /// One second passes.
  void step() {
    for (int count = 0; count < arrivals_in_the_east_; ++count) arrive(east_random_, only_east);
    tick(now_ += 1s);
  }
  void arrive_in_the_west() { arrived_[arrive(west_random_, only_west)] = now_; }

  /// Those of the western tickets that played, in seconds.
  [[nodiscard]] std::vector<double> western_waits() const {
    std::vector<double> waits;
    for (const Game& game : games) {
      if (game.datacenter != west) continue;
      for (const TicketId ticket : game.tickets())
        waits.push_back(
            std::chrono::duration<double>{game.time - Time{arrived_.at(ticket)}}.count());
    }
    return waits;
  }

 private:
  static Rules rules() {
    Rules rules = with_ping(with_roles());
    rules.modes[0].max_ping = 150;
    rules.modes[0].max_window = 300;
    rules.modes[0].max_wait = 300s;
    return rules;
  }

  TicketId arrive(std::mt19937_64& random, std::span<const Ping> pings) {
    const std::array role{static_cast<RoleId>(std::discrete_distribution{7, 65, 28}(random))};
    const double rating = std::normal_distribution<double>{1500, 300}(random);
    return join({{.rating = rating, .roles = role, .pings = pings}});
  }

  int arrivals_in_the_east_;
  std::mt19937_64 east_random_{1};
  std::mt19937_64 west_random_{2};
  Duration now_{};
  std::map<TicketId, Duration> arrived_;
};

TEST(Crowd, ASmallRegionPlaysAsOftenAndAsSoonAsItDoesAlone) {
  const auto waits_beside = [](int arrivals_in_the_east) {
    TwoRegions regions{arrivals_in_the_east};
    for (int second = 0; second < 900; ++second) {
      regions.arrive_in_the_west();
      regions.step();
    }
    return regions.western_waits();
  };
  const std::vector<double> alone = waits_beside(0);
  ASSERT_GE(alone.size(), 150);
  EXPECT_EQ(waits_beside(MUSTER_TEST_CASES / 5), alone);
}

// A band with so many is filled without a search.
TEST(Crowd, InAFullBandTheOldestOfEachRolePlayNearHomeAndApartFromThoseTheyBlock) {
  Host host{with_ping(with_roles())};
  const auto arrive = [&](std::size_t count, std::span<const RoleId> role) {
    std::vector<TicketId> tickets;
    while (tickets.size() < count) {
      const std::array rival{PlayerId{host.next_player + 2}};  // The next in the same region.
      tickets.push_back(host.join({{.rating = 1505,
                                    .roles = role,
                                    .pings = tickets.size() % 2 == 0 ? near_east : near_west}},
                                  {.blocked = std::span{rival}.first(tickets.empty() ? 1 : 0)}));
    }
    return tickets;
  };
  const std::vector<TicketId> damagers = arrive(200, only_damage);
  arrive(80, only_support);
  arrive(40, only_tank);
  host.tick(0s);

  ASSERT_EQ(host.games.size(), 20);
  EXPECT_EQ(std::ranges::count(host.games, east, &Host::Game::datacenter), 10);
  for (const Host::Game& game : host.games)
    EXPECT_FALSE(std::ranges::includes(game.tickets(), std::array{damagers[0], damagers[2]}));
  // Of the oldest 80, only the blocked one may have been passed over.
  for (std::size_t at = 0; at < 80; ++at)
    EXPECT_TRUE(at == 2 || !host.matchmaker.find_ticket(PlayerId{at + 1})) << at;
}

TEST(Crowd, TenWhoSuitEachOtherPlayInTheTickInWhichTheLastArrives) {
  TwoRegions regions{MUSTER_TEST_CASES / 5};
  for (int second = 0; second < 100; ++second) regions.step();
  std::vector<TicketId> planted;
  for (const RoleId role :
       {damage, damage, support, tank, damage, support, support, damage, tank, support}) {
    for (int second = 0; second < 3; ++second) regions.step();
    const auto rating = static_cast<double>(1450 + 10 * planted.size());
    planted.push_back(
        regions.join({{.rating = rating, .roles = std::array{role}, .pings = only_west}}));
  }
  regions.games.clear();
  regions.step();
  EXPECT_THAT(regions.games,
              testing::Contains(testing::Property(&Recorder::Game::tickets, planted)));
}

TEST(Crowd, SolosDoNotLoseEverySeatBesideAScarceRoleToParties) {
  Host host{with_roles()};
  const std::vector<TicketId> oldest = solos(host, 4, {.roles = only_damage});
  host.tick(0s);
  for (int count = 0; count < 20; ++count)
    host.join({{.roles = only_damage}, {.roles = only_damage}});
  solos(host, 4, {.roles = only_support});
  host.tick(20s);
  solos(host, 2, {.roles = only_tank});
  host.tick(40s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), testing::IsSupersetOf(oldest));
}

TEST(Crowd, MedicsAndPartiesThatBreakABoundDoNotHideThoseWhoCanPlay) {
  ModeRules squads = mode(5, 2);
  squads.bounds = {
      {.name = "medics",
       .measure = {.statistic = Statistic::count, .attribute = "medic", .per_team = true},
       .at_most = Limit{2}}};
  Host host{squads};
  const std::array medic{Attribute{"medic", "yes"}};
  const std::array other{Attribute{"medic", ""}};
  for (int count = 0; count < 1000; ++count) {
    host.party({1500, 1500, 1500}, {.attributes = medic});
    host.solo(1500, {.attributes = medic});
    host.admit(0s);
  }
  std::vector<TicketId> others;
  for (int second = 0; second < 6; ++second) {
    ASSERT_TRUE(host.games.empty());
    others.push_back(host.solo(1540 + 10 * second, {.attributes = other}));
    host.tick(second * 1s);
  }
  ASSERT_EQ(host.shapes(), std::vector<std::string>{"1+1+1+1+1 v 1+1+1+1+1"});
  EXPECT_THAT(host.games[0].tickets(), testing::IsSupersetOf(others));
}

}  // namespace
}  // namespace muster::test
