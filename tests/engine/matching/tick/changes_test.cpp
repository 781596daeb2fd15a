#include <array>
#include <stdexcept>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using Status = Availability::Status;

TEST(NewRules, WaitingTicketsKeepTheirAgeAndTheirIds) {
  ModeRules rules = mode(1, 2);
  rules.window_growth_per_second = 0;
  Host host{rules};
  const std::array tickets{host.solo(0), host.solo(300)};
  host.tick(0s);
  host.tick(5s);
  ASSERT_FALSE(host.matchmaker.replace_rules({.modes = {mode(1, 2)}, .version = 2}));
  EXPECT_EQ(host.matchmaker.next_due(), Time{5s});
  EXPECT_EQ(first_match(host, 6s), 10s);
  EXPECT_THAT(host.games.at(0).tickets(), testing::ElementsAreArray(tickets));
  EXPECT_EQ(host.games.at(0).rules_version, 2);
  EXPECT_EQ(host.accepted.size(), 2);
}

TEST(NewRules, TicketsThatNoLongerFitEndWithAReasonAndTheRestCanBeCancelled) {
  Host host{Rules{.modes = {{"old", 1, 2}, {"teams", 3, 2}}}};
  const TicketId homeless = host.solo(0);
  const auto parties = host.parties({3, 2}, 0, {.mode = ModeId{1}});
  host.tick(0s);
  ASSERT_FALSE(host.matchmaker.replace_rules({.modes = {{"fresh", 1, 2}, {"teams", 2, 2}}}));
  EXPECT_EQ(host.matchmaker.find_mode("old"), std::nullopt);
  EXPECT_EQ(host.matchmaker.find_mode("teams"), ModeId{1});
  host.solo(0, {.mode = host.matchmaker.find_mode("fresh").value()});
  ASSERT_TRUE(host.matchmaker.cancel(parties[1]));
  host.admit(1s);

  ASSERT_EQ(host.failed.size(), 3);
  EXPECT_EQ(host.failed[0].ticket, homeless);
  EXPECT_EQ(host.failed[1].code, Code::rules_changed);
  EXPECT_EQ(host.failed[1].reason, "a party of 3 does not fit a team of 2");
  EXPECT_EQ(host.failed[2].code, Code::cancelled);
  EXPECT_EQ(host.matchmaker.counts(ModeId{2}).tickets, 1);
  EXPECT_EQ(host.matchmaker.name_of(ModeId{0}), "old");
  EXPECT_EQ(host.objection_to({{}}), Code::unknown_mode);
}

TEST(NewRules, KeepTheIdsOfRolesAndDatacenters) {
  Host host{with_ping(with_roles())};
  solos(host, 10, {.roles = only_damage, .pings = near_east});
  host.tick(0s);
  Rules rules = with_ping(with_roles());
  rules.modes[0].roles = {{"damage", 5}};
  rules.datacenters = {"north", "east"};
  ASSERT_FALSE(host.matchmaker.replace_rules(rules));
  host.tick(1s);
  EXPECT_EQ(host.games.at(0).datacenter, east);
  EXPECT_THAT(host.games.at(0).teams[0][0].roles, ElementsAre(damage));
}

TEST(NewRules, BadOnesLeaveTheOldInForce) {
  Host host{mode(1, 2)};
  EXPECT_EQ(host.matchmaker.replace_rules({.modes = {{"bad", 0, 2}}}).value().key, "team_size");
  Rules rules{.modes = {mode(1, 2)}};
  for (int round = 0; round <= 64; ++round) {
    rules.datacenters = {std::to_string(round)};
    EXPECT_EQ(host.matchmaker.replace_rules(rules).has_value(), round == 64);
  }
  host.parties({1, 1});
  host.tick(0s);
  EXPECT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.matchmaker.rules().datacenters, ElementsAre("63"));
}

TEST(NewRules, CanComeFromAListener) {
  struct Reloader : Host {
    using Host::Host;
    void on_match_found(const Match& match) override {
      Host::on_match_found(match);
      EXPECT_FALSE(matchmaker.replace_rules({.modes = {mode(1, 3)}}));
    }
  } host{mode(1, 2)};
  host.parties({1, 1, 1, 1, 1});
  host.tick(0s);
  host.parties({1, 1});
  host.tick(1s);
  EXPECT_THAT(host.shapes(), ElementsAre("1 v 1", "1 v 1", "1 v 1 v 1"));
}

TEST(Availability, APausedModeMakesNoMatchUntilItOpens) {
  Host host{mode(1, 2)};
  host.matchmaker.set_availability(ModeId{0}, {Status::paused});
  host.parties({1, 1});
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.next_due(), Time{180s});
  EXPECT_EQ(host.matchmaker.explain(PlayerId{1})->summary, "the mode is paused");
  host.matchmaker.set_availability(ModeId{0}, {});
  EXPECT_EQ(first_match(host, 50s), 50s);
  EXPECT_THROW(host.matchmaker.set_availability(ModeId{1}, {}), std::out_of_range);
  EXPECT_THROW(host.matchmaker.set_availability(east, {}), std::out_of_range);
}

TEST(Availability, AClosedModeWithdrawsItsTicketsAndRejectsNewOnes) {
  Host host{mode(1, 2)};
  host.solo(0);
  host.tick(0s);
  host.matchmaker.set_availability(ModeId{0}, {Status::closed});
  EXPECT_EQ(host.objection_to({{}}), Code::mode_closed);
  EXPECT_EQ(host.failed.at(0).code, Code::mode_closed);
  EXPECT_EQ(host.matchmaker.counts().tickets, 0);
}

TEST(Availability, MatchesAvoidADatacenterThatIsPausedOrClosed) {
  for (const Status status : {Status::paused, Status::closed}) {
    Host host{with_ping()};
    host.join({{.rating = 900, .pings = std::array{Ping{east, 1ms}}}});
    host.tick(0s);
    host.matchmaker.set_availability(east, {status});
    solos(host, 2, {.pings = near_both});
    host.tick(1s);
    EXPECT_EQ(host.games.at(0).datacenter, west);
    EXPECT_EQ(host.failed.size(), status == Status::closed ? 1 : 0);
    EXPECT_THAT(host.failed, Each(Field(&Recorder::Failure::code, Code::datacenter_closed)));
  }
}

TEST(Availability, ACapIsSharedByAModesPoolsAndGoesToTheOldest) {
  Host host{mode(1, 2)};
  host.matchmaker.set_availability(ModeId{0}, {.max_matches_per_tick = 2});
  std::vector<TicketId> tickets;
  for (int pair = 0; pair < 6; ++pair) {
    for (const TicketId ticket : host.parties({1, 1}, -1000 * pair, {.ranked = pair % 3 != 0}))
      tickets.push_back(ticket);
  }
  for (std::size_t tick = 0; tick < 3; ++tick) {
    host.tick(tick * 1s);
    std::vector<TicketId> matched;
    for (const Recorder::Game& game : std::exchange(host.games, {}))
      std::ranges::copy(game.tickets(), std::back_inserter(matched));
    EXPECT_THAT(matched,
                testing::UnorderedElementsAreArray(std::span{tickets}.subspan(4 * tick, 4)));
  }
}

TEST(Availability, ADatacentersCapIsSharedByModesAndSendsMatchesToTheNextBest) {
  Rules rules = with_ping();
  rules.modes.push_back(rules.modes[0]);
  rules.modes[1].name = "other";
  Host host{rules};
  for (const DatacenterId place : {east, west})
    host.matchmaker.set_availability(place, {.max_matches_per_tick = 1});
  solos(host, 2, {.pings = near_both});
  solos(host, 20, {.pings = near_both}, {.mode = ModeId{1}});
  for (std::size_t tick = 1; tick <= 5; ++tick) {
    host.tick(tick * 1s);
    ASSERT_EQ(host.games.size(), 2 * tick);
    EXPECT_NE(host.games[2 * tick - 1].datacenter, host.games[2 * tick - 2].datacenter);
  }
  EXPECT_EQ(host.matchmaker.counts().tickets, 2);
}

}  // namespace

}  // namespace muster::test
