#include <array>

#include <gmock/gmock.h>

#include "support/studio.hpp"

namespace muster::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

/// Ticks every 50 ms. Players accept at once, and each instance that is spawned dies at once.
void fail_until(Studio& studio, Duration end, const std::string& datacenter = {}) {
  while (studio.now < Time{end}) {
    studio.tick(studio.now - Time{} + 50ms);
    for (std::uint64_t number = 1; number <= 4; ++number) {
      const Whereabouts where = studio.hub.locate(studio.now, player(number));
      if (where.must_answer)
        std::ignore = studio.hub.lobby().accept(studio.now, player(number), *where.match);
    }
    for (const auto& [instance, spec] : studio.spawned) {
      if (spec.datacenter == datacenter) studio.report(instance, InstanceReport::Kind::stopped);
    }
  }
}

void come_by_itself(Studio& studio, std::uint64_t number) {
  studio.hub.lobby().receive(studio.now,
                             {InstanceReport::Kind::ready, InstanceId{self_started + number}});
}

TEST(Outages, FailedStartsBackOffPauseTheModeAndLetTicketsTimeOut) {
  Rules rules = rules_of(2, 2);
  rules.modes[0].max_wait = 100s;
  Studio studio{rules};
  studio.queue({1, 2, 3, 4});
  fail_until(studio, 60s);
  EXPECT_THAT(studio.pauses, ElementsAre(true));
  EXPECT_EQ(studio.hub.lobby().outages().size(), 1);
  const Explanation why = studio.hub.matchmaker().explain(player(1)).value();
  EXPECT_EQ(why.cause, Explanation::Cause::paused);
  EXPECT_THAT(why.summary, HasSubstr("no game server"));

  fail_until(studio, 101s);
  EXPECT_EQ(studio.checks.size(), 1);
  EXPECT_LE(studio.spawned.size(), 12);
  EXPECT_EQ(studio.hub.lobby().counts().failed_starts, studio.spawned.size());
  EXPECT_THAT(studio.penalised, IsEmpty());
  EXPECT_EQ(studio.failures.size(), 4);
  EXPECT_THAT(studio.failures, Each(Pair(::testing::_, Code::match_timeout)));
}

TEST(Outages, AProbeThatStartsReopensTheModeAndNobodyIsAskedAgain) {
  Studio studio{rules_of(1, 2)};
  studio.queue({1, 2});
  fail_until(studio, 40s);
  ASSERT_THAT(studio.pauses, ElementsAre(true));
  ASSERT_EQ(studio.place_of(1), Whereabouts::Place::queued);
  const std::size_t failed = studio.spawned.size();
  studio.tick(70s);
  ASSERT_EQ(studio.spawned.size(), failed + 1);

  studio.boot(studio.spawned.rbegin()->first);
  studio.tick(71s);
  studio.ack();
  studio.ack();
  EXPECT_THAT(studio.pauses, ElementsAre(true, false));
  EXPECT_EQ(studio.assignments.size(), 2);
  EXPECT_EQ(studio.checks.size(), 1);
  // They may have walked away meanwhile.
  studio.tick(200s);
  EXPECT_THAT(studio.penalised, IsEmpty());
}

TEST(Outages, MatchesWaitForServersInOrder) {
  Studio studio{rules_of(1, 2, {.ready_check = false})};
  studio.can_spawn = false;
  studio.queue({1, 2});
  studio.tick(0s);
  const MatchId older = studio.last_match;
  studio.queue({3, 4});
  studio.tick(1s);
  studio.tick(29s);
  EXPECT_EQ(studio.hub.lobby().counts().matches_without_instance, 2);
  come_by_itself(studio, 1);
  EXPECT_EQ(studio.commands.at(0).match, older);
  EXPECT_THAT(studio.aborts, IsEmpty());

  studio.tick(31s);
  EXPECT_THAT(studio.aborts, ElementsAre(Code::no_instance));
  EXPECT_EQ(studio.place_of(3), Whereabouts::Place::queued);
  come_by_itself(studio, 2);
  studio.tick(32s);
  EXPECT_THAT(studio.pauses, ElementsAre(true, false));
  EXPECT_EQ(studio.hub.lobby().find(studio.last_match)->instance, InstanceId{self_started + 2});
}

TEST(Outages, NobodyPaysForGivingUpOnAMatchThatHasNoServer) {
  Studio studio{rules_of(1, 2, {.ready_check = false})};
  studio.can_spawn = false;
  studio.queue({1, 2});
  studio.tick(0s);
  ASSERT_FALSE(studio.hub.lobby().leave(Time{20s}, player(1)));
  EXPECT_THAT(studio.penalised, IsEmpty());
}

TEST(Outages, NobodyPaysForNotJoiningAServerThatHasDied) {
  Rules rules = rules_of(1, 2, {.ready_check = false, .join_time = 8s});
  rules.instances.heartbeat_time = 10s;
  Studio studio{rules};
  studio.queue({1, 2});
  studio.tick(0s);
  studio.boot(InstanceId{1});
  studio.ack();
  studio.ack();
  studio.tick(8s);
  studio.tick(10s);
  EXPECT_THAT(studio.aborts, ElementsAre(Code::no_instance));
  EXPECT_THAT(studio.penalised, IsEmpty());
}

TEST(Outages, OneDataCentreIsPausedAndPlayersGoToTheNext) {
  Rules rules = rules_of(1, 2);
  rules.datacenters = {"near", "far"};
  rules.modes[0].base_ping = 100;
  Studio studio{rules};
  for (const std::uint64_t number : {1U, 2U}) {
    const Entrant entrant{.id = player(number),
                          .pings = {{DatacenterId{0}, 20ms}, {DatacenterId{1}, 80ms}}};
    ASSERT_TRUE(studio.hub.enqueue(studio.now, std::array{entrant}, {}));
  }
  fail_until(studio, 35s, "near");
  EXPECT_THAT(studio.hub.lobby().outages(), ElementsAre(InstanceSpec{"", "near", "1v1"}));
  EXPECT_EQ(studio.spawned.at(*studio.hub.lobby().find(studio.last_match)->instance).datacenter,
            "far");
}

TEST(Outages, AModeWhoseTicketsChooseTheirBuildIsNotPaused) {
  Rules rules = rules_of(1, 2, {.build = "unknown"});
  rules.modes[0].same = {"build"};
  rules.modes[0].max_wait = 40s;
  Studio studio{rules};
  studio.queue({1, 2}, {.attributes = {{"build", "unknown"}}});
  fail_until(studio, 40s + 2 * rules.instances.spawn_time);
  EXPECT_THAT(studio.pauses, IsEmpty());
  EXPECT_EQ(studio.checks.size(), 1);
  EXPECT_THAT(studio.failures, ElementsAre(Pair(player(1), Code::match_timeout),
                                           Pair(player(2), Code::match_timeout)));
}

TEST(Outages, RulesWithAnotherBuildEndThePause) {
  Studio studio{rules_of(1, 2)};
  studio.queue({1, 2});
  fail_until(studio, 40s);
  ASSERT_FALSE(studio.hub.replace_rules(studio.now, rules_of(1, 2, {.build = "mended"})));
  studio.tick(41s);
  EXPECT_THAT(studio.pauses, ElementsAre(true, false));
  EXPECT_EQ(studio.spawned.rbegin()->second.build, "mended");
}

TEST(Outages, ATicketThatOthersKeepLettingDownTimesOutToo) {
  Rules rules = rules_of(1, 2);
  rules.modes[0].max_wait = 10s;
  Studio studio{rules};
  studio.queue({1});
  for (std::uint64_t round = 1; round <= 21; ++round) {
    studio.queue({100 + round});
    studio.tick(std::chrono::seconds{round});
    std::ignore = studio.hub.lobby().decline(studio.now, player(100 + round), studio.last_match);
  }
  EXPECT_EQ(studio.aborts.size(), 20);
  EXPECT_THAT(studio.failures, ElementsAre(Pair(player(1), Code::match_timeout)));
}

}  // namespace
}  // namespace muster::test
