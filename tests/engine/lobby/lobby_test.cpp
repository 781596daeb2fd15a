#include <array>

#include <gmock/gmock.h>

#include "support/studio.hpp"

namespace muster::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;
using Place = Whereabouts::Place;
using Report = InstanceReport::Kind;
using Command = InstanceCommand::Kind;

constexpr InstanceId first{1};
constexpr InstanceId second{2};
constexpr GameResult::Kind win = GameResult::Kind::win;

TEST(ReadyCheck, ADeclineCostsACooldownAndTheOthersKeepTheirWait) {
  Studio studio{rules_of(1, 3)};
  studio.queue({1, 2, 3});
  studio.tick(4s);
  EXPECT_EQ(studio.checks.at(0).deadline, Time{19s});
  EXPECT_EQ(code_of(studio.hub.enqueue(studio.now, std::array{Entrant{player(1)}}, {})),
            Code::in_match);
  studio.accept({1});
  ASSERT_FALSE(studio.hub.lobby().decline(studio.now, player(2), studio.last_match));
  studio.tick(14s);

  EXPECT_THAT(studio.aborts, ElementsAre(Code::ready_check_failed));
  EXPECT_THAT(studio.penalised, ElementsAre(Pair(player(2), Offence::declined)));
  for (const std::uint64_t innocent : {1U, 3U})
    EXPECT_EQ(studio.hub.matchmaker().find_ticket(player(innocent))->queued_at(), Time{});
  const Refusal refusal =
      studio.hub.enqueue(studio.now, std::array{Entrant{player(9)}, Entrant{player(2)}}, {})
          .error();
  EXPECT_EQ(static_cast<int>(refusal.code), 6006);
  EXPECT_EQ(refusal.retry_after, 50s);
  ASSERT_TRUE(studio.hub.matchmaker().enqueue({.players = std::array{Player{player(2)}}}));
  studio.tick(15s);
  EXPECT_EQ(studio.rejections.at(0).retry_after, 49s);
  studio.tick(64s);
  EXPECT_EQ(studio.place_of(2), Place::idle);
}

TEST(ReadyCheck, AllWhoDoNotAnswerArePenalisedUnlessThatIsSwitchedOff) {
  for (const bool is_on : {true, false}) {
    Rules rules = rules_of(1, 3);
    rules.penalties.no_answer = is_on;
    Studio studio{rules};
    studio.queue({1, 2, 3});
    studio.tick(0s);
    studio.accept({1});
    studio.tick(15s);
    EXPECT_EQ(studio.penalised.size(), is_on ? 2 : 0);
    EXPECT_EQ(studio.place_of(1), Place::queued);
    EXPECT_EQ(studio.place_of(3), is_on ? Place::cooldown : Place::idle);
  }
}

TEST(ReadyCheck, ALargeMatchCanDropOrReplaceThoseMissing) {
  for (const Missing missing : {Missing::drop, Missing::replace}) {
    Studio studio{rules_of(1, 4, {.missing = missing})};
    studio.queue({1, 2, 3, 4, 5});
    studio.tick(0s);
    studio.accept({1, 2, 3});
    studio.tick(15s);
    if (missing == Missing::replace) {
      EXPECT_THAT(studio.checks.at(1).players, ElementsAre(player(5)));
      studio.accept({5});
    }
    studio.boot(first);
    studio.ack();
    EXPECT_EQ(studio.commands.back().roster.size(), missing == Missing::drop ? 3 : 4);
    EXPECT_THAT(studio.aborts, IsEmpty());
  }
}

TEST(Penalties, TheHostCanApplyQueryLiftAndSwitchThemOff) {
  Studio studio{rules_of(1, 2)};
  Lobby& lobby = studio.hub.lobby();
  lobby.set_cooldown({}, player(1), 90s);
  lobby.penalise({}, player(1), Offence::left_game);
  lobby.penalise({}, player(2), Offence::by_host);
  EXPECT_EQ(lobby.locate(Time{10s}, player(1)).cooldown_left, 80s);
  lobby.set_cooldown({}, player(1), 0s);
  EXPECT_EQ(lobby.counts().cooldowns, 1);
  lobby.set_penalties({}, false);
  lobby.penalise({}, player(3), Offence::declined);
  EXPECT_EQ(lobby.counts().cooldowns, 0);
}

TEST(Instances, PlayersAreRegisteredAfterTheAckAndAssignedAfterThat) {
  Studio studio{rules_of(1, 2, {.ready_check = false, .build = "v7"})};
  studio.queue({1, 2});
  studio.tick(0s);
  EXPECT_EQ(studio.spawned.at(first).build, "v7");
  studio.boot(first);
  studio.tick(1s);
  ASSERT_EQ(studio.commands.size(), 2);
  EXPECT_EQ(studio.commands[1].kind, Command::set_match);
  studio.ack();
  EXPECT_EQ(studio.commands.back().kind, Command::set_players);
  EXPECT_THAT(studio.assignments, IsEmpty());
  studio.ack();
  EXPECT_EQ(studio.assignments.at(1).endpoint, (Endpoint{"127.0.0.1", 7777}));
  EXPECT_EQ(studio.assignments.at(studio.team_of.at(player(2))).token, "2 until 121");
  EXPECT_EQ(studio.hub.locate(Time{30s}, player(2)).assignment->token, "2 until 150");
}

Rules with_warm_pool() {
  Rules rules = rules_of(1, 2, {.ready_check = false});
  rules.warm_pool.enabled = true;
  return rules;
}

TEST(WarmPool, IsClaimedAndRefilledAfterItsCooldown) {
  Studio studio{with_warm_pool()};
  studio.tick(0s);
  studio.boot(first);
  studio.queue({1, 2});
  studio.tick(1s);
  studio.ack();
  studio.ack();
  EXPECT_EQ(studio.assignments.at(0).instance, first);
  studio.tick(15s);
  EXPECT_EQ(studio.spawned.size(), 1);
  studio.tick(16s);
  EXPECT_EQ(studio.spawned.size(), 2);
  ASSERT_FALSE(studio.hub.replace_rules(studio.now, rules_of(1, 2)));
  EXPECT_THAT(studio.reclaimed, ElementsAre(second));
}

TEST(WarmPool, AFailedClaimSpawnsAndALateAckIsTurnedAway) {
  Studio studio{with_warm_pool()};
  studio.tick(0s);
  studio.boot(first);
  studio.queue({1, 2});
  studio.tick(1s);
  studio.tick(6s);
  EXPECT_THAT(studio.reclaimed, ElementsAre(first));
  studio.report(first, Report::ack, 1);
  studio.report(first, Report::heartbeat);
  EXPECT_EQ(studio.commands.back().kind, Command::shut_down);
  studio.boot(second);
  studio.ack();
  studio.ack();
  EXPECT_EQ(studio.assignments.at(0).instance, second);
}

TEST(WarmPool, IsPassedOverByBotsAndByAnotherBuild) {
  Rules rules = with_warm_pool();
  rules.modes[0].same = {"build"};
  rules.modes[0].bot_fill_after = 0s;
  rules.modes[0].bot_fill_require_human_each_side = false;
  Studio studio{rules};
  studio.tick(0s);
  studio.boot(first);
  studio.queue({1, 2}, {.attributes = {{"build", "beta"}}});
  studio.queue({3});
  studio.tick(1s);
  EXPECT_EQ(studio.hub.lobby().counts().cold_spawns, 2);
  EXPECT_EQ(studio.hub.lobby().counts().idle_instances, 1);
}

TEST(WarmPool, ServesBotsWhereNothingCanBeSpawned) {
  Rules rules = with_warm_pool();
  rules.modes[0].bot_fill_after = 0s;
  rules.modes[0].bot_fill_require_human_each_side = false;
  Studio studio{rules};
  studio.tick(0s);
  studio.boot(first);
  studio.can_spawn = false;
  studio.queue({3});
  studio.tick(1s);
  EXPECT_THAT(studio.aborts, IsEmpty());
  EXPECT_EQ(studio.hub.lobby().counts().warm_claims, 1);
}

TEST(Instances, WithNoneToBeHadTheTicketsGoBackWithTheirAge) {
  Studio studio{rules_of(1, 2)};
  studio.queue({1, 2});
  studio.tick(0s);
  studio.accept({1, 2});
  studio.can_spawn = false;
  studio.hub.admit(Time{30s});
  studio.hub.admit(Time{60s});
  EXPECT_THAT(studio.aborts, ElementsAre(Code::no_instance));
  EXPECT_EQ(studio.hub.matchmaker().find_ticket(player(1))->queued_at(), Time{});
  EXPECT_THAT(studio.penalised, IsEmpty());
}

TEST(Game, ABotKeepsASeatUntilItsPlayerIsBack) {
  Studio studio{rules_of(1, 2, {.bot_takeover = true})};
  studio.play({1, 2});
  studio.report(first, Report::player_left, 3, player(1));
  studio.report(first, Report::player_joined, 2, player(1));  // Overtaken.
  EXPECT_EQ(studio.place_of(1), Place::assigned);
  EXPECT_TRUE(studio.commands.back().roster.at(studio.team_of.at(player(1))).is_played_by_bot);
  studio.report(first, Report::player_joined, 4, player(1));
  EXPECT_THAT(studio.bots, ElementsAre(true, false));
  EXPECT_EQ(studio.place_of(1), Place::playing);
}

TEST(Game, ALeaversSeatIsBackfilledWhileTheyQueueAgain) {
  Rules rules = rules_of(2, 2, {.backfill = true});
  rules.penalties.left_game = false;
  Studio studio{rules};
  studio.play({1, 2, 3, 4});
  ASSERT_FALSE(studio.hub.lobby().leave(studio.now, player(4)));
  studio.queue({5, 4});
  studio.tick(1s);
  studio.ack();
  EXPECT_EQ(studio.assignments.back().player, player(5));
  EXPECT_EQ(studio.place_of(4), Place::queued);

  ASSERT_FALSE(
      studio.hub.lobby().end_game(studio.now, studio.last_match, EndReason::completed, {win}));
  EXPECT_EQ(studio.profiles.get(player(4))->modes.at("1v1").games, 1);
  EXPECT_EQ(studio.profiles.get(player(5)), std::nullopt);
}

TEST(Game, OnlyAnEliminatedPlayerLeavesFreely) {
  Studio studio{rules_of(1, 4)};
  studio.play({1, 2, 3, 4});
  studio.report(first, Report::player_eliminated, 0, player(1));
  for (const std::uint64_t leaver : {1U, 2U})
    ASSERT_FALSE(studio.hub.lobby().leave(studio.now, player(leaver)));
  studio.ack();
  studio.report(first, Report::player_left, 2, player(3));
  studio.tick(60s);
  EXPECT_THAT(studio.penalised, ElementsAre(Pair(player(2), Offence::left_game),
                                            Pair(player(3), Offence::left_game)));
}

TEST(Game, WalkingOutIsPenalisedEvenIfTheGameEndsAtOnce) {
  Studio studio{rules_of(1, 2)};
  studio.play({1, 2});
  studio.report(first, Report::player_left, 2, player(1));
  studio.report(first, Report::player_eliminated, 3, player(1));
  studio.report(first, Report::player_left, 5, player(2));  // At the score screen.
  studio.report(first, Report::game_ended, 4);
  EXPECT_THAT(studio.penalised, ElementsAre(Pair(player(1), Offence::left_game)));
}

TEST(Game, OnlyThoseWhoStayToTheEndWin) {
  for (const std::uint64_t left_as : {3U, 5U}) {
    Studio studio{rules_of(1, 2)};
    studio.play({1, 2});
    studio.report(first, Report::player_left, left_as, player(1));
    studio.hub.lobby().receive(
        studio.now, {.kind = Report::game_ended,
                     .instance = first,
                     .number = 4,
                     .result = {.kind = win,
                                .winner = studio.assignments.at(0).player == player(1) ? 0U : 1U}});
    EXPECT_EQ(studio.profiles.get(player(1))->modes.at("1v1").rating, left_as == 3 ? 1500 : 1532);
  }
}

TEST(Game, ADodgeAfterTheAssignmentSendsTheOtherBack) {
  Studio studio{rules_of(1, 2, {.ready_check = false})};
  studio.queue({1, 2});
  studio.tick(0s);
  studio.boot(first);
  studio.ack();
  studio.ack();
  ASSERT_FALSE(studio.hub.lobby().leave(studio.now, player(2)));
  studio.tick(1s);
  EXPECT_EQ(studio.place_of(1), Place::queued);
}

TEST(Game, ALeaverGainsNothingAndStaysOutAndALateNewcomerGoesBack) {
  Rules rules = rules_of(2, 2, {.backfill = true});
  rules.penalties.enabled = false;
  Studio studio{rules};
  studio.play({1, 2, 3, 4});
  ASSERT_FALSE(studio.hub.lobby().leave(studio.now, player(1)));
  studio.queue({1, 5});
  studio.tick(1s);
  EXPECT_EQ(studio.place_of(1), Place::queued);
  ASSERT_FALSE(studio.hub.lobby().end_game(studio.now, studio.last_match, EndReason::completed,
                                           {win, studio.team_of.at(player(1))}));
  studio.tick(2s);
  EXPECT_EQ(studio.profiles.get(player(1))->modes.at("1v1").rating, 1500);
  EXPECT_EQ(studio.place_of(5), Place::queued);
}

TEST(Instances, OneThatIsARosterBehindIsNotLost) {
  Studio studio{rules_of(1, 2, {.bot_takeover = true})};
  studio.play({1, 2});
  for (std::uint64_t flap = 2; flap < 12; ++flap) {
    const std::uint64_t earlier = studio.commands.back().number;
    studio.report(first, flap % 2 == 0 ? Report::player_left : Report::player_joined, flap,
                  player(1));
    studio.report(first, Report::ack, earlier);
    studio.tick(flap * 1s);
  }
  EXPECT_THAT(studio.endings, IsEmpty());
}

TEST(Results, CountOnceAndFeedTheNextTicket) {
  Studio studio{rules_of(1, 2)};
  studio.play({1, 2});
  EXPECT_EQ(code_of(studio.hub.lobby().end_game(studio.now, studio.last_match, EndReason::completed,
                                                {win, 2})),
            Code::invalid_result);
  const GameResult result{win, studio.team_of.at(player(1))};
  for (int copy = 0; copy < 2; ++copy)
    studio.hub.lobby().receive(studio.now,
                               {.kind = Report::game_ended, .instance = first, .result = result});
  EXPECT_THAT(studio.endings, ElementsAre(EndReason::completed));
  EXPECT_EQ(studio.profiles.get(player(1))->modes.at("1v1"), (Standing{1532, 1, 1}));

  studio.queue({1});
  ASSERT_TRUE(
      studio.hub.enqueue(studio.now, std::array{Entrant{.id = player(2), .rating = 9}}, {}));
  studio.tick(1s);
  const Ticket ticket = studio.hub.matchmaker().find_ticket(player(1)).value();
  EXPECT_EQ(ticket.rating(), 1532);
  EXPECT_THAT(ticket.recent(), ElementsAre(player(2)));
  EXPECT_EQ(studio.hub.matchmaker().find_ticket(player(2))->rating(), 9);
  EXPECT_EQ(studio.hub.matchmaker().find_ticket(player(2))->player(0).streak, -1);
}

TEST(Lobby, WorksWithoutAMatchmaker) {
  Studio host{rules_of(1, 2)};
  Lobby lobby{rules_of(1, 2), {host, host, host}};
  const SavedTicket ticket{{.players = std::array{Player{player(1)}}}, TicketId{1}};
  const std::array tickets{ticket.view()};
  const std::array teams{Team{tickets}};
  ASSERT_FALSE(
      lobby.take({}, {.time = {}, .id = MatchId{1}, .teams = teams, .tickets = tickets}, "1v1"));
  EXPECT_TRUE(lobby.locate({}, player(1)).must_answer);
  EXPECT_EQ(code_of(lobby.take(
                {}, {.time = {}, .id = MatchId{2}, .teams = teams, .tickets = tickets}, "1v1")),
            Code::in_match);
  EXPECT_EQ(lobby.next_due(), Time{15s});
}

}  // namespace

}  // namespace muster::test
