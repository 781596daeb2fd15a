#include <array>

#include <gmock/gmock.h>

#include "support/studio.hpp"

namespace muster::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

void disconnect(Studio& studio, InstanceId instance, std::uint64_t who, std::uint64_t number) {
  studio.report(instance, InstanceReport::Kind::player_left, number, player(who));
}

void end_with_winner(Studio& studio, InstanceId instance, std::uint64_t who) {
  studio.hub.lobby().receive(studio.now, {.kind = InstanceReport::Kind::game_ended,
                                          .instance = instance,
                                          .number = 100,
                                          .result = {.kind = GameResult::Kind::win,
                                                     .winner = studio.team_of[player(who)]}});
}

double rating_in(const Studio& studio, std::uint64_t who) {
  return studio.profiles.get(player(who))->modes.at("1v1").rating;
}

TEST(LeavingAParty, BeforeTheGameIsLeavingItsMatch) {
  for (const LeaveReason reason :
       {LeaveReason::left, LeaveReason::disconnected, LeaveReason::kicked}) {
    for (const bool is_assigned : {false, true}) {
      Studio studio{rules_of(2, 2)};
      studio.queue_party({1, 2});
      studio.queue_party({3, 4});
      studio.tick(0s);
      studio.accept({1, 2, 3, 4});
      if (is_assigned) {
        studio.boot(InstanceId{1});
        studio.ack();
        studio.ack();
      }
      const bool is_kicked = reason == LeaveReason::kicked;
      ASSERT_FALSE(is_kicked ? studio.hub.parties().kick(studio.now, player(1), player(2))
                             : studio.hub.parties().leave(studio.now, player(2), reason));
      studio.tick(1s);
      EXPECT_THAT(studio.aborts, ElementsAre(Code::ready_check_failed));
      EXPECT_THAT(studio.penalised,
                  ElementsAre(Pair(player(is_kicked ? 1 : 2), Offence::left_match)));
      EXPECT_EQ(studio.place_of(is_kicked ? 2 : 1), Whereabouts::Place::idle);
      EXPECT_EQ(studio.place_of(3), Whereabouts::Place::queued);
    }
  }
}

TEST(LeavingAParty, InTheGameLeavesThePlayerInIt) {
  Studio studio{rules_of(2, 2)};
  studio.queue_party({1, 2});
  studio.queue_party({3, 4});
  studio.tick(0s);
  studio.accept({1, 2, 3, 4});
  studio.boot(InstanceId{1});
  studio.ack();
  studio.ack();
  studio.report(InstanceId{1}, InstanceReport::Kind::player_joined, 1, player(2));
  ASSERT_FALSE(studio.hub.parties().leave(studio.now, player(2)));
  EXPECT_EQ(studio.place_of(2), Whereabouts::Place::playing);
  EXPECT_THAT(studio.penalised, IsEmpty());
}

TEST(LeavingAParty, OfOneInTheQueueCostsNothing) {
  Studio studio{rules_of(1, 2)};
  studio.queue_party({1});
  studio.tick(0s);
  ASSERT_FALSE(studio.hub.parties().leave(studio.now, player(1)));
  studio.tick(1s);
  EXPECT_EQ(studio.place_of(1), Whereabouts::Place::idle);
}

TEST(LeavingAGame, AfterTheOpponentIsSafeAndStillWins) {
  for (const bool says_so : {false, true}) {
    Studio studio{rules_of(1, 2)};
    const InstanceId instance = studio.play({1, 2});
    disconnect(studio, instance, 2, 5);
    says_so ? void(studio.hub.lobby().leave(studio.now, player(1)))
            : disconnect(studio, instance, 1, 6);
    end_with_winner(studio, instance, 1);
    EXPECT_THAT(studio.penalised, ElementsAre(Pair(player(2), Offence::left_game)));
    EXPECT_GT(rating_in(studio, 1), 1500);
  }
}

TEST(LeavingAGame, IsSafeAlsoWhenTheTimeToComeBackRunsOut) {
  Studio studio{rules_of(1, 2)};
  const InstanceId instance = studio.play({1, 2});
  disconnect(studio, instance, 2, 5);
  disconnect(studio, instance, 1, 6);
  studio.tick(61s);
  EXPECT_THAT(studio.penalised, ElementsAre(Pair(player(2), Offence::left_game)));
}

TEST(LeavingAGame, IsNotSafeAfterOneWhoCameBack) {
  Studio studio{rules_of(1, 2)};
  const InstanceId instance = studio.play({1, 2});
  disconnect(studio, instance, 2, 5);
  studio.report(instance, InstanceReport::Kind::player_joined, 6, player(2));
  disconnect(studio, instance, 1, 7);
  end_with_winner(studio, instance, 2);
  EXPECT_THAT(studio.penalised, ElementsAre(Pair(player(1), Offence::left_game)));
}

TEST(LeavingAGame, StaysSafeIfTheFirstLeaverLooksInAgain) {
  Studio studio{rules_of(1, 2)};
  const InstanceId instance = studio.play({1, 2});
  disconnect(studio, instance, 2, 5);
  disconnect(studio, instance, 1, 6);
  studio.report(instance, InstanceReport::Kind::player_joined, 7, player(2));
  disconnect(studio, instance, 2, 8);
  studio.tick(61s);
  EXPECT_FALSE(studio.penalised.contains(player(1)));
}

TEST(LeavingAGame, NobodyHasToJoinOneThatHasBeenAbandoned) {
  for (const bool leaves_party : {false, true}) {
    Studio studio{rules_of(1, 2)};
    studio.queue_party({1});
    studio.queue({2});
    studio.tick(0s);
    studio.accept({1, 2});
    studio.boot(InstanceId{1});
    studio.ack();
    studio.ack();
    studio.report(InstanceId{1}, InstanceReport::Kind::player_joined, 1, player(2));
    ASSERT_FALSE(studio.hub.lobby().leave(studio.now, player(2)));
    studio.ack();
    leaves_party ? void(studio.hub.parties().leave(studio.now, player(1))) : studio.tick(60s);
    end_with_winner(studio, InstanceId{1}, 1);
    EXPECT_THAT(studio.penalised, ElementsAre(Pair(player(2), Offence::left_game)));
    EXPECT_GT(rating_in(studio, 1), 1500);
  }
}

TEST(LeavingAGame, IsSafeOnlyForTheLeaversTeamAmongManyAndForNobodyIfABotStandsIn) {
  for (const bool has_bots : {false, true}) {
    Studio studio{rules_of(2, 3, {.bot_takeover = has_bots})};
    studio.play({1, 2, 3, 4, 5, 6});
    std::map<bool, PlayerId> by_being_a_mate;
    for (const std::uint64_t other : {2U, 3U, 4U, 5U, 6U})
      by_being_a_mate[studio.team_of[player(other)] == studio.team_of[player(1)]] = player(other);
    for (const PlayerId leaver : {player(1), by_being_a_mate[true], by_being_a_mate[false]})
      ASSERT_FALSE(studio.hub.lobby().leave(studio.now, leaver));
    EXPECT_EQ(studio.penalised.contains(by_being_a_mate[true]), has_bots);
    EXPECT_TRUE(studio.penalised.contains(by_being_a_mate[false]));
  }
}

TEST(Cooldowns, WithdrawTheTicketOfAPlayerWhoWaits) {
  Studio studio{rules_of(2, 2)};
  studio.queue_party({1, 2});
  studio.tick(0s);
  studio.hub.lobby().set_cooldown(studio.now, player(2), 60s);
  studio.queue_party({3, 4});
  studio.tick(1s);
  EXPECT_THAT(studio.checks, IsEmpty());
  EXPECT_THAT(studio.failures, ElementsAre(Pair(player(1), Code::cooldown)));
  EXPECT_EQ(studio.hub.parties().party_of(player(1))->stage, Party::Stage::idle);
}

TEST(Cooldowns, GrowWithOffencesAndFadeWithTime) {
  Rules rules = rules_of(1, 2);
  rules.penalties = {
      .cooldown = 10s, .cooldown_growth = 3, .max_cooldown = 100s, .forgive_time = 1h};
  Studio studio{rules};
  const auto offend_at = [&](Duration time) {
    studio.hub.lobby().penalise(Time{time}, player(1), Offence::declined);
    return studio.hub.locate(Time{time}, player(1)).cooldown_left;
  };
  EXPECT_EQ(offend_at(0min), 10s);
  EXPECT_EQ(offend_at(2min), 30s);
  EXPECT_EQ(offend_at(4min), 90s);
  for (int minutes = 6; minutes < 50; minutes += 2)
    EXPECT_EQ(offend_at(std::chrono::minutes{minutes}), 100s);
  EXPECT_EQ(offend_at(4h), 30s);
  EXPECT_EQ(offend_at(7h), 10s);
  studio.hub.lobby().set_cooldown(Time{7h}, player(1), {});
  EXPECT_EQ(offend_at(7h), 10s);
}

TEST(DropIn, PlayersWhoComeOneByOneShareAServer) {
  for (const bool is_running : {false, true}) {
    Rules rules = rules_of(6, 1, {.drop_in = true});
    rules.modes[0].min_players = 1;
    rules.modes[0].short_handed_after = 0s;
    Studio studio{rules};
    studio.queue({1});
    studio.tick(0s);
    studio.accept({1});
    if (is_running) {
      studio.boot(InstanceId{1});
      studio.ack();
      studio.ack();
    }
    for (const std::uint64_t number : {2U, 3U}) {
      studio.queue({number});
      studio.tick((number - 1) * 3s);
      if (is_running) studio.ack();
    }
    if (!is_running) {
      studio.boot(InstanceId{1});
      studio.ack();
      studio.ack();
    }
    EXPECT_EQ(studio.spawned.size(), 1);
    EXPECT_EQ(studio.assignments.size(), 3);

    studio.queue({4, 5, 6, 7});
    studio.tick(7s);
    EXPECT_EQ(studio.hub.lobby().match_after({})->seats.size(), 6);
    EXPECT_EQ(studio.hub.lobby().counts().matches, 2);
  }
}

}  // namespace
}  // namespace muster::test
