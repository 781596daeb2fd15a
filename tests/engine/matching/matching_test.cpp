#include <algorithm>
#include <array>
#include <tuple>

#include <gmock/gmock.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Parties, ThreeDuosMakeNo3v3ButDoWithTwoMoreSolos) {
  Host host{mode(3, 2)};
  host.parties({2, 2, 2});
  host.tick(0s);
  host.tick(60s);
  EXPECT_THAT(host.games, IsEmpty());
  host.parties({1, 1});
  host.tick(61s);
  EXPECT_THAT(host.shapes(), ElementsAre("2+1 v 2+1"));
}

TEST(Parties, FourFourAndTwoMakeNo5v5) {
  Host host{mode(5, 2)};
  host.parties({4, 4, 2});
  host.tick(0s);
  host.tick(180s);
  EXPECT_THAT(host.games, IsEmpty());
  EXPECT_EQ(host.failed.size(), 3);
}

TEST(Parties, ADuoAndTwoSolosMakeA2v2InAnyOrderOfArrival) {
  for (const auto& sizes :
       {std::array{2U, 1U, 1U}, std::array{1U, 2U, 1U}, std::array{1U, 1U, 2U}}) {
    for (const Duration between : {0s, 1s, 20s}) {
      Host host{mode(2, 2)};
      for (Duration now = 0s; const std::size_t size : sizes) {
        host.parties({size});
        if (between > 0s) host.tick(now += between);
      }
      if (between == 0s) host.tick(0s);
      EXPECT_THAT(host.shapes(), ElementsAre("2 v 1+1"));
    }
  }
}

TEST(Parties, ATrioIsNotStarvedByAStreamOfDuosAndSolos) {
  Host host{mode(5, 2)};
  const TicketId trio = host.parties({3})[0];
  for (Duration now = 0s; now <= 10s; now += 1s) {
    host.parties({2, 2, 2, 2, 1, 1});  // A mirrored match by themselves.
    host.tick(now);
  }
  ASSERT_EQ(host.games.size(), 11);
  EXPECT_EQ(host.games[9].shape(), "2+2+1 v 2+2+1");
  EXPECT_THAT(host.games[10].tickets(), Contains(trio));
}

TEST(Parties, AFullPartyCanBeKeptForItsLike) {
  ModeRules rules = mode(2, 2);
  rules.full_party_only_vs_full_party = true;
  Host host{rules};
  host.parties({2, 1, 1});
  host.tick(0s);
  EXPECT_THAT(host.games, IsEmpty());
  host.parties({2}, 1580);
  host.tick(1s);
  EXPECT_THAT(host.shapes(), ElementsAre("2 v 2"));
}

TEST(Shapes, MirroredOnesComeBiggestPartiesFirst) {
  Host host{mode(5, 2)};
  host.parties({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5});
  host.tick(0s);
  EXPECT_THAT(host.shapes(),
              ElementsAre("5 v 5", "4+1 v 4+1", "3+2 v 3+2", "1+1+1+1+1 v 1+1+1+1+1"));
}

TEST(Shapes, AFullPartyMeetsThreeAndTwoBeforeFiveSolos) {
  Host host{mode(5, 2)};
  host.parties({5, 1, 1, 1, 1, 1});
  host.parties({3, 2}, 1590);
  host.tick(0s);
  EXPECT_THAT(host.shapes(), ElementsAre("5 v 3+2"));
}

TEST(Shapes, AMirroredMatchAcrossBandsComesBeforeAnUnevenOneWithin) {
  Host host{mode(2, 2)};
  host.parties({2, 1, 1});
  host.parties({2}, 1590);
  host.tick(0s);
  EXPECT_THAT(host.shapes(), ElementsAre("2 v 2"));
}

TEST(Windows, WidenWithTheWaitAndIncludeTheirBound) {
  Host host{mode(1, 2)};
  host.solo(1500.1);
  host.solo(1660.1);
  host.tick(0s);
  host.tick(2999ms);
  EXPECT_THAT(host.games, IsEmpty());
  host.tick(3s);
  EXPECT_EQ(host.games.size(), 1);
}

TEST(Windows, ATicketThatArrivesLongAfterAnotherStillMatchesIt) {
  Host host{mode(1, 2)};
  const TicketId early = host.solo(1500);
  for (Duration now = 0s; now < 170s; now += 1s) host.tick(now);
  const TicketId late = host.solo(1600);
  host.tick(170s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(early, late));
}

TEST(Windows, TheRuleSaysWhoseWindowCounts) {
  for (const WindowRule rule : {WindowRule::mutual, WindowRule::oldest}) {
    ModeRules rules = mode(1, 2);
    rules.window_rule = rule;
    Host host{rules};
    host.solo(1500, {.queued_at = Time{}});
    host.solo(1700);
    host.tick(5s);
    EXPECT_EQ(host.games.size(), rule == WindowRule::oldest ? 1 : 0);
  }
}

TEST(Windows, AnOverrideBindsInNeitherDirectionButPrefersANearMatch) {
  ModeRules rules = mode(1, 2);
  rules.allow_window_override = true;
  Host host{rules};
  const TicketId far = host.solo(-1'000'000);
  const TicketId near = host.solo(1550);
  const TicketId roamer = host.solo(1500, {.ignore_window = true});
  host.tick(0s);
  const TicketId second = host.solo(1'000'000, {.ignore_window = true});
  host.tick(1s);
  ASSERT_EQ(host.games.size(), 2);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(near, roamer));
  EXPECT_THAT(host.games[1].tickets(), ElementsAre(far, second));
}

TEST(Pools, KeepApartModesLaddersAndAttributes) {
  Host host{Rules::defaults()};
  const auto from = [&](const char* region, const char* input, bool ranked = true) {
    const std::array attributes{Attribute{"input", input}, Attribute{"region", region}};
    return host.solo(1500, {.attributes = attributes, .ranked = ranked});
  };
  const TicketId first = from("eu", "pad");
  from("eu", "pad", false);
  from("eup", "ad");
  from("eu", "");
  from("", "eu");
  host.solo(1500, {.mode = ModeId{4}});
  const TicketId second = from("eu", "pad");
  host.tick(0s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(first, second));
}

TEST(Preference, TheTighterOfTwoOverlappingCandidatesWins) {
  Host host{mode(1, 2)};
  host.solo(1400);
  const TicketId middle = host.solo(1480);
  const TicketId upper = host.solo(1520);
  host.tick(0s);
  EXPECT_THAT(host.games.at(0).tickets(), ElementsAre(middle, upper));
}

TEST(Preference, OfTwoEquallyTightCandidatesTheOneWithTheOldestTicketWins) {
  Host host{mode(1, 2)};
  const TicketId oldest = host.solo(1540);
  host.solo(1500);
  const TicketId middle = host.solo(1520);
  host.tick(0s);
  EXPECT_THAT(host.games.at(0).tickets(), ElementsAre(oldest, middle));
}

TEST(Preference, InABandTheYoungestIsLeftOver) {
  Host host{mode(1, 2)};
  host.solo(1500, {.queued_at = Time{3s}});
  const TicketId oldest = host.solo(1509, {.queued_at = Time{1s}});
  const TicketId older = host.solo(1500, {.queued_at = Time{2s}});
  host.tick(3s);
  EXPECT_THAT(host.games.at(0).tickets(), ElementsAre(oldest, older));
}

TEST(Preference, AnOverdueTicketGoesFirstAndTakesTheNearest) {
  Host host{mode(1, 2)};
  const TicketId overdue = host.solo(1400, {.queued_at = Time{}});
  host.solo(1310);
  const TicketId nearest = host.solo(1480);
  host.solo(1481);
  host.tick(10s);
  EXPECT_THAT(host.games.at(0).tickets(), ElementsAre(overdue, nearest));
}

TEST(Scale, AChainOfConflictsIsSettledInOneTick) {
  ModeRules rules = mode(1, 2);
  rules.base_window = 1000;
  Host host{rules};
  // Each gap is wider than the last, so each candidate loses to the one below it.
  for (int index = 0; index < 400; ++index) host.solo(10 * index + index * index / 2.0);
  host.tick(0s);
  EXPECT_EQ(host.games.size(), 200);
}

TEST(Scale, TwoCrowdsInDifferentBandsAreMatchedInOneTick) {
  Host host{mode(5, 2), {}};
  for (int index = 0; index < 5000; ++index) {
    host.parties({3}, 1500 + index % 100 / 10.0);
    host.parties({2}, 1590 + index % 100 / 10.0);
  }
  host.tick(0s);
  EXPECT_EQ(host.games.size(), 2500);
}

TEST(Scale, TheOnlyTicketsInReachAreFoundAtTheBackOfALongQueue) {
  for (const Duration priority_after : {0s, 100s}) {
    ModeRules rules = mode(5, 2);
    rules.max_window = 100;
    rules.priority_after = priority_after;
    Host host{rules, {}};
    host.parties(std::vector<std::size_t>(2000, 3), 1500);
    host.parties({3, 3}, 1509);
    host.parties({2, 2}, 1609);
    host.tick(0s);
    EXPECT_THAT(host.shapes(), ElementsAre("3+2 v 3+2"));
  }
}

class AnySize : public testing::TestWithParam<std::tuple<int, int>> {};

TEST_P(AnySize, FillsEveryTeamFromSolosAndPartiesAcrossBands) {
  const auto [team_size, team_count] = GetParam();
  Host host{mode(team_size, team_count), {}};
  for (int team = 0; team < team_count; ++team) {
    const int party = team % std::min(team_size, 5) + 1;
    host.parties({static_cast<std::size_t>(party)}, 1500 + team % 100);
    for (int seat = party; seat < team_size; ++seat) host.solo(1500 + (7 * seat + team) % 100);
  }
  host.tick(0s);

  ASSERT_EQ(host.games.size(), 1);
  std::vector<std::size_t> sizes;
  for (const auto& team : host.games[0].teams) {
    sizes.push_back(0);
    for (const Recorder::Seat& seat : team) sizes.back() += seat.size;
  }
  EXPECT_EQ(sizes.size(), team_count);
  EXPECT_THAT(sizes, Each(team_size));
}

INSTANTIATE_TEST_SUITE_P(Modes, AnySize,
                         testing::ValuesIn(std::vector<std::tuple<int, int>>{{1, 1},
                                                                             {1, 2},
                                                                             {2, 2},
                                                                             {3, 2},
                                                                             {5, 2},
                                                                             {1, 4},
                                                                             {2, 3},
                                                                             {12, 1},
                                                                             {4, 25},
                                                                             {100, 2},
                                                                             {1, 200},
                                                                             {512, 2},
                                                                             {1, 1024}}));

TEST(LargeModes, FindAPackingThatOnlyTheWidestIntervalHolds) {
  Host host{mode(5, 20)};
  int step = 0;
  for (const auto& [size, count] : {std::pair{4U, 50}, {3U, 10}, {2U, 50}, {1U, 10}}) {
    for (int party = 0; party < count; ++party) host.parties({size}, 1500 + ++step * 37 % 90);
  }
  host.tick(0s);
  EXPECT_EQ(host.games.size(), 1);
}

TEST(Sleep, EvenPartiesInOddTeamsSleepUntilTheirFirstTimeout) {
  Host host{mode(25, 2)};
  for (int round = 0; round < 50; ++round) host.parties({2, 4, 6, 8});
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.next_due(), Time{180s});
}

TEST(Sleep, APoolWhosePartiesCannotFillTeamsSleepsUntilItsFirstTimeout) {
  Host host{mode(5, 2)};
  EXPECT_EQ(host.matchmaker.next_due(), std::nullopt);
  host.parties(std::vector<std::size_t>(100, 3));
  host.admit(1s);
  EXPECT_EQ(host.matchmaker.next_due(), Time{1s});
  host.tick(1s);
  EXPECT_EQ(host.matchmaker.next_due(), Time{181s});
}

TEST(Sleep, APoolWhoseWindowsStopShortSleepsUntilItsFirstTimeout) {
  ModeRules rules = mode(1, 2);
  rules.max_window = 499;
  Host host{rules};
  host.solo(1000);
  host.solo(1500);
  host.tick(0s);
  host.tick(1s);
  EXPECT_EQ(host.matchmaker.next_due(), Time{180s});
}

TEST(Sleep, APoolWakesAFewTimesOnTheWayToADistantMatch) {
  Host host{mode(1, 2)};
  host.solo(1000);
  host.solo(3100);
  host.admit(0s);
  int ticks = 0;
  for (Duration now = -1s; const auto due = host.matchmaker.next_due(); ++ticks) {
    now = std::max<Duration>(now + 1s, std::chrono::ceil<std::chrono::seconds>(*due - Time{}));
    host.tick(now);
  }
  EXPECT_EQ(host.games.at(0).time, Time{100s});
  EXPECT_LE(ticks, 10);
}

TEST(Tightening, NeverEndsWithAWiderMatchForOneWhoIgnoresWindows) {
  ModeRules rules = mode(2, 2);
  rules.allow_window_override = true;
  Host host{rules};
  const std::vector near{host.solo(1520, {.queued_at = Time{-1min}}), host.solo(1500),
                         host.solo(1540), host.solo(1560)};
  host.solo(1900, {.ignore_window = true});
  host.tick(0s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_EQ(host.games.front().tickets(), near);
}

}  // namespace
}  // namespace muster::test
