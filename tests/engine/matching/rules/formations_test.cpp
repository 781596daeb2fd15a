#include <array>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

TEST(Shapes, AModesOwnTableSetsTheOrderAndEntriesOpenAfterTheirWait) {
  ModeRules rules = mode(5, 2);
  const std::vector solos{1, 1, 1, 1, 1};
  rules.shapes = {{{{5}, {5}}}, {{{5}, {3, 2}}}, {{solos, solos}}, {{{5}, solos}, 20s}};
  Host host{rules};
  host.parties({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 5, 3, 2});
  host.tick(0s);
  EXPECT_THAT(host.shapes(), ElementsAre("5 v 3+2", "1+1+1+1+1 v 1+1+1+1+1"));
  host.parties({5, 1, 1, 1, 1, 1});
  EXPECT_EQ(first_match(host, 1s), 21s);
  EXPECT_EQ(host.objection_to({{}, {}, {}, {}}), Code::party_does_not_fit);
}

TEST(Shapes, SearchesPreferMirroredOnesWithTheBiggestParties) {
  Host host{with_roles()};
  host.parties({1, 1, 2, 2, 3, 3, 4, 4, 5}, 0);
  host.tick(0s);
  EXPECT_THAT(host.shapes(), ElementsAre("4+1 v 4+1", "3+2 v 3+2"));
}

TEST(Teams, CanBeBalancedOnThePlayersOwnRatings) {
  ModeRules rules = mode(3, 2);
  rules.balance_on = BalanceOn::players;
  Host host{rules};
  const TicketId carried = host.party({1500, 1400});
  host.party({1490, 1490});
  host.solo(1440);
  const TicketId strong = host.solo(1520);
  host.tick(0s);
  EXPECT_EQ(host.games.at(0).team_of(carried), host.games.at(0).team_of(strong));
}

TEST(Teams, SpreadTheMixEvenlyButDoNotWaitForOne) {
  ModeRules rules = mode(2, 3);
  rules.team_mix = "class";
  Host host{rules};
  std::vector<TicketId> mages;
  for (const double rating : {0, 45, 90})
    mages.push_back(host.solo(rating, {.attributes = std::array{Attribute{"class", "mage"}}}));
  host.parties({1, 1, 1}, 45);
  host.tick(0s);
  const Recorder::Game& game = host.games.at(0);
  EXPECT_THAT((std::array{game.team_of(mages[0]), game.team_of(mages[1]), game.team_of(mages[2])}),
              UnorderedElementsAre(0, 1, 2));
  host.parties({1, 1, 1, 1, 1, 1}, 0, {.attributes = std::array{Attribute{"class", "mage"}}});
  EXPECT_EQ(first_match(host, 1s), 1s);
}

TEST(Factions, HaveTheirOwnSizesAndTicketsMayAskForOne) {
  Host host{ModeRules{.name = "hunt", .factions = {{"monster", 1}, {"hunters", 4}}}};
  const std::array hunters{Attribute{"faction", "hunters"}};
  const std::array monster{Attribute{"faction", "monster"}};
  host.parties({2, 1, 1, 1}, 0, {.attributes = hunters});
  host.tick(0s);
  EXPECT_THAT(host.games, IsEmpty());
  const TicketId beast = host.solo(0, {.attributes = monster});
  host.tick(1s);
  EXPECT_THAT(host.games.at(0).humans(), ElementsAre(1, 4));
  EXPECT_EQ(host.games.at(0).team_of(beast), 0);
  EXPECT_EQ(host.objection_to({{}, {}}, {.attributes = monster}), Code::party_does_not_fit);
  EXPECT_EQ(host.objection_to({{}}, {.attributes = std::array{Attribute{"faction", "elves"}}}),
            Code::party_does_not_fit);
}

TEST(Factions, OfSeveralTeamsAreEvenedOutAsAWhole) {
  Host host{
      ModeRules{.name = "war", .team_size = 2, .factions = {{"red", {}, 2}, {"blue", {}, 2}}}};
  for (const double rating : {0, 10, 80, 90}) host.parties({2}, rating);
  host.tick(0s);
  const Recorder::Game& game = host.games.at(0);
  EXPECT_THAT(game.factions, ElementsAre(0, 0, 1, 1));
  EXPECT_EQ(game.ratings[0] + game.ratings[1], game.ratings[2] + game.ratings[3]);
}

TEST(ShortHanded, ARoyaleStartsAfterTheWaitWithAllWhoAreThere) {
  ModeRules rules = mode(4, 25);
  rules.min_players = 80;
  Host host{rules};
  for (int round = 0; round < 13; ++round) host.parties({3, 2, 1}, 1500 + 5 * round);
  host.tick(0s);
  host.tick(70s);
  EXPECT_THAT(host.games, IsEmpty());
  host.parties({4, 1});
  host.tick(71s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 0);
  EXPECT_THAT(host.games.at(0).humans(), Each(testing::Ge(3)));
  EXPECT_THAT(host.games.at(0).bots, Each(IsEmpty()));
}

TEST(ShortHanded, ASmallPoolIsSearchedToTheEndEvenWithManyTeams) {
  ModeRules rules = mode(4, 25);
  rules.min_players = 13;
  rules.short_handed_after = 0s;
  Host host{rules};
  std::vector<PlayerId> others;
  while (others.size() < 13) others.push_back(PlayerId{others.size() + 1});
  const auto friendly = solos(host, 13, {});
  host.solo(0, {.queued_at = Time{-11s}, .recent = others});
  host.tick(0s);
  EXPECT_EQ(host.games.at(0).tickets(), friendly);
}

TEST(NoFill, APartyIsAWholeTeamWhereTheModeAllows) {
  ModeRules rules = mode(4, 2);
  EXPECT_EQ(Host{rules}.objection_to({{}}, {.no_fill = true}), Code::no_fill_not_allowed);
  rules.allow_no_fill = true;
  Host host{rules};
  host.party({0, 0}, {.no_fill = true});
  host.parties({1, 1, 1, 1, 1, 1}, 0);
  host.tick(0s);
  EXPECT_THAT(host.shapes(), ElementsAre("2 v 1+1+1+1"));
}

ModeRules with_bots(ModeRules rules) {
  rules.bot_fill_after = 60s;
  return rules;
}

TEST(Bots, FillInAfterTheWaitAroundAllTheHumansSpreadEvenly) {
  Host host{with_bots(mode(5, 2))};
  host.parties({2}, 1540);
  host.parties({1, 1, 1, 1}, 1480);
  EXPECT_EQ(first_match(host), 60s);
  const Recorder::Game& game = host.games.at(0);
  EXPECT_THAT(game.humans(), ElementsAre(3, 3));
  for (std::size_t team = 0; team < 2; ++team) {
    ASSERT_EQ(game.bots[team].size(), 2);
    EXPECT_DOUBLE_EQ((3 * game.ratings[team] + 2 * game.bots[team][0].rating) / 5, 1500);
  }
}

TEST(Bots, NeedAHumanOnEachSideUnlessThatIsSwitchedOff) {
  ModeRules rules = with_bots(mode(2, 2));
  for (const bool required : {true, false}) {
    rules.bot_fill_require_human_each_side = required;
    Host host{rules};
    host.parties({2});
    EXPECT_EQ(first_match(host), required ? 180s : 60s);
  }
}

TEST(Bots, GoToAnOldTicketBeforeYoungerOnesTakeItsOnlyPartner) {
  Host host{with_bots(mode(2, 2))};
  const TicketId old = host.solo(0, {.queued_at = Time{}});
  host.solo(300, {.queued_at = Time{49s}});
  host.parties({1, 1, 1}, 400, {.queued_at = Time{50s}});
  host.tick(60s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(old, TicketId{2}));
}

TEST(Bots, SeatAWholeCrowdThatCannotFillTeams) {
  Host host{with_bots(mode(5, 2)), {.threads = 1}};
  for (int party = 0; party < 4000; ++party) host.parties({3}, party % 200);
  host.tick(0s);
  host.tick(60s);
  EXPECT_EQ(host.games.size(), 2000);
}

}  // namespace

}  // namespace muster::test
