#include <array>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using enum DimensionRule::Kind;

ModeRules with(const DimensionRule& dimension, ModeRules rules = mode(1, 2)) {
  rules.dimensions = {dimension};
  return rules;
}

TicketId solo_with(Host& host, std::string_view name, std::string_view value) {
  return host.solo(0, {.attributes = std::array{Attribute{name, value}}});
}

TEST(AvoidLists, RecentOpponentsMeetAgainAfterAWaitAndBlockedPlayersNever) {
  const std::array first{PlayerId{1}};
  for (const auto& [request, matched_at] :
       {std::pair{TicketRequest{.recent = first}, 30s}, {{.blocked = first}, 180s}}) {
    Host host{mode(1, 2)};
    host.solo(0);
    host.solo(0, request);
    EXPECT_EQ(first_match(host), matched_at);
    EXPECT_EQ(host.games.empty(), matched_at == 180s);
  }
}

TEST(AvoidLists, ARecentOpponentCanBeAnAlly) {
  Host host{mode(2, 2)};
  const TicketId first = host.solo(60);
  const TicketId second = host.solo(60, {.recent = std::array{PlayerId{1}}});
  host.parties({1, 1}, 0);
  host.tick(0s);
  EXPECT_EQ(host.games.at(0).team_of(first), host.games.at(0).team_of(second));
}

TEST(AvoidLists, AMemberWhoBlocksAnotherAndAnOverlongListAreRefused) {
  Host host{mode(2, 2)};
  EXPECT_EQ(host.objection_to({{}, {}}, {.blocked = std::array{PlayerId{2}}}),
            Code::member_blocked);
  EXPECT_EQ(host.objection_to({{}}, {.recent = std::vector<PlayerId>(2049)}),
            Code::ticket_too_large);
  EXPECT_EQ(host.objection_to({{}}, {.recent = std::vector<PlayerId>(2048)}), std::nullopt);
}

TEST(AvoidLists, TheOnePairThatGetsOnIsFoundAmongHundredsWhoDoNot) {
  Host host{mode(1, 2), {.threads = 1}};
  std::vector<TicketId> tickets;
  for (std::uint64_t player = 1; player <= 400; ++player) {
    std::vector<PlayerId> blocked;
    for (std::uint64_t other = 1; other < player; ++other) {
      if (player != 333 || other != 222) blocked.push_back(PlayerId{other});
    }
    tickets.push_back(host.solo(0, {.blocked = blocked}));
  }
  EXPECT_LE(first_match(host), 1s);  // One tick's patience does not reach that far.
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(tickets[221], tickets[332]));
}

TEST(Dimensions, AnEqualAttributeRelaxesOnceBothHaveWaited) {
  Host host{with({.kind = equal, .attribute = "input", .relax_after = 20s})};
  solo_with(host, "input", "pad");
  host.tick(0s);
  solo_with(host, "input", "keys");
  EXPECT_EQ(first_match(host, 5s), 25s);
}

TEST(Dimensions, ASharedItemIsSharedByAllAndNamedInTheMatch) {
  Host host{with({.kind = shared_item, .attribute = "maps"}, mode(1, 3))};
  for (const char* maps : {"dust|nuke", "nuke|mirage", "mirage|dust"})
    solo_with(host, "maps", maps);
  host.tick(0s);
  EXPECT_THAT(host.games, IsEmpty());
  solo_with(host, "maps", "");
  host.tick(1s);
  EXPECT_THAT(host.games.at(0).shared_items, ElementsAre("nuke"));
}

TEST(Dimensions, ADistanceGrowsAndAPartyHasTheMeanOfItsPlayers) {
  Host host{with({.kind = distance, .attribute = "level", .within = 5, .growth_per_second = 1},
                 mode(2, 2))};
  host.party({0, 0},
             {.attributes = std::array{Attribute{"level", "10"}, Attribute{"level", "30", 1}}});
  host.party({0, 0}, {.attributes = std::array{Attribute{"level", "32"}}});
  EXPECT_EQ(first_match(host), 7s);
  EXPECT_EQ(host.objection_to({{}}, {.attributes = std::array{Attribute{"level", "high"}}}),
            Code::invalid_attribute);
  EXPECT_EQ(host.objection_to({{}}, {.attributes = std::array{Attribute{"level", "1", 1}}}),
            Code::invalid_attribute);
}

TEST(Dimensions, SolosStayApartFromPartiesUntilThatRelaxes) {
  Host host{with({.kind = solos_apart, .relax_after = 15s}, mode(2, 2))};
  host.parties({2, 1, 1});
  EXPECT_EQ(first_match(host), 15s);
}

TEST(Streaks, ShiftTheRatingUpToTheCap) {
  ModeRules rules = mode(1, 2);
  rules.streak_shift = 25;
  rules.max_streak_shift = 60;
  Host host{rules};
  host.join({{.rating = 1400, .streak = 100'000}});
  host.join({{.rating = 1600, .streak = -2}});
  host.tick(0s);
  EXPECT_THAT(host.games.at(0).ratings, testing::UnorderedElementsAre(1460, 1550));
}

}  // namespace

}  // namespace muster::test
