#include <array>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;

TEST(Roles, APlayerTakesASecondChoiceOnlyWhenItIsNeeded) {
  Host host{with_roles()};
  const std::array damage_or_tank{damage, tank};
  const TicketId older = host.join({{.roles = damage_or_tank}});
  solos(host, 1, {.roles = only_tank});
  solos(host, 3, {.roles = only_damage});
  solos(host, 4, {.roles = only_support});
  const TicketId younger = host.join({{.roles = damage_or_tank}});
  host.tick(0s);
  const Recorder::Game& game = host.games.at(0);
  EXPECT_THAT((std::array{game.role_of(older), game.role_of(younger)}),
              testing::UnorderedElementsAre(tank, damage));
}

TEST(Roles, TeamsAreFormedSoThatEveryoneHasTheirFirstChoice) {
  ModeRules rules = mode(2, 2);
  rules.roles = {{"tank", 1}, {"damage", 1}};
  Host host{rules};
  const auto tanks = solos(host, 2, {.roles = std::array{tank, damage}});
  const auto others = solos(host, 2, {.roles = std::array{damage, tank}});
  host.tick(0s);
  for (const TicketId ticket : tanks) EXPECT_EQ(host.games.at(0).role_of(ticket), tank);
  for (const TicketId ticket : others) EXPECT_EQ(host.games.at(0).role_of(ticket), damage);
}

TEST(Roles, ScarceTanksPlayAtOnceAndTheOthersInTheOrderThatTheyCame) {
  for (const Duration when : {5s, 60s}) {  // Before they are overdue, and after.
    Host host{with_roles()};
    std::vector<TicketId> queue;
    queue.reserve(12);
    for (int place = 0; place < 12; ++place) {
      queue.push_back(host.join({{.rating = 1540.0 - place * 31 % 80, .roles = only_damage}},
                                {.queued_at = Time{place * 100ms}}));
    }
    solos(host, 4, {.rating = 1500, .roles = only_support});
    host.tick(2s);
    solos(host, 2, {.rating = 1505, .roles = only_tank});
    host.tick(when);
    EXPECT_THAT(host.games.at(0).tickets(), IsSupersetOf(std::span{queue}.first(4)));
  }
}

TEST(Roles, ACrowdOfOneRoleHidesNobody) {
  Host host{with_ping(with_roles()), {.threads = 1}};
  const auto crowd = solos(host, 5000, {.roles = only_damage, .pings = near_east});
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.next_due(), Time{180s});

  // Not even those of its own role, who can play somewhere else.
  solos(host, 4, {.roles = only_damage, .pings = near_west});
  for (const auto& pings : {near_west, near_east}) {
    solos(host, 2, {.roles = only_tank, .pings = pings});
    solos(host, 4, {.roles = only_support, .pings = pings});
  }
  host.tick(1s);
  ASSERT_EQ(host.games.size(), 2);
  const Recorder::Game& eastern = host.games[host.games[0].datacenter == east ? 0 : 1];
  EXPECT_THAT(eastern.tickets(), IsSupersetOf(std::span{crowd}.first(4)));
}

TEST(Roles, APartyThatNoTeamCanSeatIsRejected) {
  Host host{with_roles()};
  EXPECT_EQ(host.objection_to({{.roles = only_tank}, {.roles = only_tank}}), Code::invalid_roles);
  EXPECT_EQ(host.objection_to({{.roles = std::array{RoleId{9}}}}), Code::invalid_roles);
  EXPECT_EQ(host.objection_to({{.roles = std::array<RoleId, 9>{}}}), Code::invalid_roles);
  EXPECT_EQ(host.objection_to({{.roles = only_tank}, {.roles = std::array{tank, damage}}}),
            std::nullopt);
}

TEST(Roles, EightOfThemWork) {
  ModeRules rules = mode(8, 2);
  for (char name = 'a'; name < 'i'; ++name) rules.roles.push_back({{name}, 1});
  Host host{rules};
  for (int player = 0; player < 16; ++player) {
    host.join({{.roles = std::array{static_cast<RoleId>(player % 8),
                                    static_cast<RoleId>((player + 1) % 8)}}});
  }
  host.tick(0s);
  EXPECT_THAT(host.games.at(0).humans(), ElementsAre(8, 8));
}

TEST(Ping, TheMatchIsWhereItsWorstPingIsLowest) {
  Host host{with_ping()};
  host.join({{.pings = std::array{Ping{east, 5ms}, Ping{west, 30ms}}}});
  host.join({{.pings = std::array{Ping{east, 45ms}, Ping{west, 35ms}}}});
  host.tick(0s);
  EXPECT_EQ(host.games.at(0).datacenter, west);
}

TEST(Ping, TheLimitWidensUpToItsCap) {
  Rules rules = with_ping();
  for (const auto& [cap, matched_at] : {std::pair{100.0, 10s}, {99.9, 180s}}) {
    rules.modes[0].max_ping = cap;
    Host host{rules};
    host.join({{.pings = near_east}});
    host.join({{.pings = near_west}});
    EXPECT_EQ(first_match(host), matched_at);
  }
}

TEST(Ping, ATicketInReachOfTwoDatacentersPlaysOnce) {
  Host host{with_ping()};
  for (const auto& pings : {near_east, near_west, near_both}) host.join({{.pings = pings}});
  host.tick(0s);
  EXPECT_EQ(host.games.size(), 1);
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
}

TEST(Ping, BadOnesAreRefused) {
  Host host{with_ping()};
  EXPECT_EQ(host.objection_to({{.pings = std::array{Ping{east, -1ms}}}}), Code::invalid_ping);
  EXPECT_EQ(host.objection_to({{.pings = std::array{Ping{east}, Ping{east}}}}), Code::invalid_ping);
  EXPECT_EQ(host.objection_to({{.pings = std::array{Ping{DatacenterId{64}}}}}), Code::invalid_ping);
  EXPECT_THAT(host.accepted, IsEmpty());
}

}  // namespace

}  // namespace muster::test
