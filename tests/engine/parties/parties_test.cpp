#include <gmock/gmock.h>

#include "muster/testing.hpp"
#include "support/studio.hpp"

namespace muster::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;
using Place = Whereabouts::Place;
using for_tests::ready_party;
using Stage = Party::Stage;

class PartyTest : public ::testing::Test, public Studio {
 public:
  PartyTest() : Studio{{.modes = {{"trios", 3, 2}, {"duel", 1, 2}}, .parties = {.max_size = 3}}} {}

  Parties& parties = hub.parties();
  const PartyId party = ready_party(parties, now, player(1), 2);
};

TEST_F(PartyTest, OnlyTheLeaderDoesALeadersActs) {
  const PlayerId member = player(2);
  EXPECT_THAT((std::vector{code_of(parties.invite(now, member, player(3))),
                           code_of(parties.kick(now, member, player(1))),
                           code_of(parties.transfer_lead(now, member, member)),
                           code_of(parties.set_mode(now, member, {})),
                           code_of(parties.set_ranked(now, member, false)),
                           code_of(parties.start_matching(now, member)),
                           code_of(parties.stop_matching(now, member)),
                           code_of(parties.rematch(now, member))}),
              ::testing::Each(Code::not_leader));
  EXPECT_EQ(code_of(parties.kick(now, player(1), player(9))), Code::not_in_party);
  ASSERT_FALSE(parties.transfer_lead(now, player(1), member));
  ASSERT_FALSE(parties.kick(now, member, player(1)));
  EXPECT_THAT(departures, ElementsAre(LeaveReason::kicked));
}

TEST_F(PartyTest, TheLeadPassesOnAndTheLastToLeaveEndsIt) {
  ASSERT_FALSE(parties.join(now, party, {player(3)}));
  EXPECT_EQ(code_of(parties.join(now, party, {player(4)})), Code::party_full);
  EXPECT_EQ(code_of(parties.create(now, {player(3)})), Code::already_in_party);
  ASSERT_FALSE(parties.leave(now, player(1), LeaveReason::disconnected));
  EXPECT_EQ(parties.find(party)->leader, player(2));
  parties.tick(Time{12h});
  EXPECT_THAT(departures, ElementsAre(LeaveReason::disconnected, LeaveReason::disbanded,
                                      LeaveReason::disbanded));
  EXPECT_EQ(code_of(parties.join(now, party, {player(4)})), Code::no_such_party);
}

TEST_F(PartyTest, InvitationsLiveThirtySeconds) {
  using enum InvitationChanged::State;
  for (const std::uint64_t guest : {3U, 4U, 5U})
    ASSERT_FALSE(parties.invite(now, player(1), player(guest)));
  ASSERT_FALSE(parties.decline(now, party, player(3)));
  EXPECT_EQ(code_of(parties.accept(now, party, {player(3)})), Code::no_invitation);
  ASSERT_FALSE(parties.accept(Time{29s}, party, {player(4)}));
  EXPECT_EQ(code_of(parties.accept(Time{30s}, party, {player(5)})), Code::no_invitation);
  EXPECT_THAT(invitations, ElementsAre(sent, sent, sent, declined, accepted, expired));
}

TEST_F(PartyTest, AChangeOfMembersCancelsTheTicketAndALeaverIsPenalised) {
  ASSERT_TRUE(parties.start_matching(now, player(1)));
  EXPECT_EQ(code_of(parties.set_ranked(now, player(1), false)), Code::party_busy);
  ASSERT_FALSE(parties.join(now, party, {player(3)}));
  tick(1s);
  EXPECT_EQ(place_of(1), Place::idle);
  EXPECT_EQ(code_of(parties.start_matching(now, player(1))), Code::not_all_ready);
  ASSERT_FALSE(parties.set_ready(now, player(3), true));
  ASSERT_TRUE(parties.start_matching(now, player(1)));
  tick(2s);
  EXPECT_EQ(place_of(3), Place::queued);
  ASSERT_FALSE(parties.leave(now, player(2)));
  tick(3s);
  EXPECT_EQ(hub.matchmaker().counts().tickets, 0);
  EXPECT_THAT(penalised, ElementsAre(Pair(player(2), Offence::left_party)));
}

TEST_F(PartyTest, ThereIsNoRematchOfAMatchThatWasNeverPlayed) {
  ASSERT_TRUE(parties.start_matching(now, player(1)));
  queue({3, 4, 5, 6});
  for (const Duration time : {0s, 15s}) tick(time);
  EXPECT_EQ(code_of(parties.rematch(Time{100s}, player(1))), Code::no_rematch);
}

TEST_F(PartyTest, ARejectedTicketLeavesItIdle) {
  ASSERT_FALSE(parties.set_mode(now, player(1), ModeId{1}));
  for (const std::uint64_t member : {1U, 2U})
    ASSERT_FALSE(parties.set_ready(now, player(member), true));
  ASSERT_TRUE(parties.start_matching(now, player(1)));
  tick(0s);
  EXPECT_EQ(rejections.at(0).code, Code::party_too_large);
  EXPECT_EQ(parties.find(party)->stage, Stage::idle);
}

TEST_F(PartyTest, ItGoesBackAfterADodgeReturnsFromItsGameAndAsksForARematch) {
  EXPECT_EQ(code_of(parties.rematch(now, player(1))), Code::no_rematch);
  ASSERT_TRUE(parties.start_matching(now, player(1)));
  queue({3, 4, 5, 6});
  tick(0s);
  EXPECT_EQ(parties.find(party)->stage, Stage::in_match);
  ASSERT_FALSE(hub.lobby().decline(now, player(6), last_match));
  EXPECT_EQ(parties.find(party)->stage, Stage::queued);

  queue({7});
  tick(1s);
  accept({1, 2, 3, 4, 5, 7});
  boot(InstanceId{1});
  ack();
  ack();
  for (const std::uint64_t member : {1U, 2U})
    report(InstanceId{1}, InstanceReport::Kind::player_joined, member, player(member));
  ASSERT_FALSE(
      hub.lobby().end_game(now, last_match, EndReason::completed, {GameResult::Kind::draw}));
  EXPECT_EQ(code_of(parties.start_matching(now, player(1))), Code::not_all_ready);
  EXPECT_TRUE(parties.rematch(now, player(1)));
}

}  // namespace

}  // namespace muster::test
