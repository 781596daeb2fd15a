#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "support/studio.hpp"

namespace muster::test {
namespace {

using Kind = GameResult::Kind;

std::vector<double> changes(const RatingRules& rules, const std::vector<RatedTeam>& teams,
                            const GameResult& result) {
  std::vector<double> all;
  std::ranges::transform(rate(rules, teams, result).value(), std::back_inserter(all),
                         &RatingChange::change);
  return all;
}

RatedTeam veteran(std::uint64_t number, double rating = 1500) {
  return {{{player(number), rating, 100}}};
}

auto near(const std::vector<double>& expected) {
  return ::testing::Pointwise(::testing::DoubleNear(0.01), expected);
}

TEST(Ratings, MatchTheTextbookPeriod) {
  EXPECT_NEAR(elo_after(1613, 32,
                        std::to_array<Encounter>(
                            {{1609, 0}, {1477, 0.5}, {1388, 1}, {1586, 1}, {1720, 0}})),
              1601.27, 0.005);
}

TEST(Ratings, DuelsSeveralTeamsFactionsAndBots) {
  EXPECT_THAT(changes({}, {veteran(1, 1900), veteran(2)}, {Kind::win, 1}), near({-29.09, 29.09}));
  EXPECT_THAT(changes({}, {veteran(1), veteran(2), veteran(3)},
                      {.kind = Kind::placements, .places = {2, 1, 2}}),
              near({-8, 16, -8}));
  std::vector allies{veteran(1), veteran(2), veteran(3)};
  allies[0].faction = allies[1].faction = 0;
  EXPECT_THAT(changes({}, allies, {Kind::win, 1}), near({8, 8, -16}));
  EXPECT_THAT(changes({}, {veteran(1), {.unrated = {1500}}}, {Kind::win}), near({}));
  EXPECT_THAT(changes({}, {veteran(1), veteran(2)}, {}), near({}));
}

TEST(Ratings, ARoyalePlaceIsWorthItsLogarithmAgainstTheExpectation) {
  EXPECT_EQ(place_worth(4, 64), 4);
  const GameResult result{.kind = Kind::placements, .places = {1, 2, 3, 4}};
  const RatingRules royale{.method = RatingMethod::royale};
  // Worths of 2, 1, 0.415 and 0, less their mean, over the first.
  EXPECT_THAT(changes(royale, {veteran(1), veteran(2), veteran(3), veteran(4)}, result),
              near({18.34, 2.34, -7.02, -13.66}));
  EXPECT_LT(changes(royale, {veteran(1, 2500), veteran(2), veteran(3), veteran(4)}, result)[0], 1);
}

TEST(Ratings, NewcomersAndPerformance) {
  const RatingRules rules{.newcomer_bonus = 5, .performance = {{"kills", 2}, {"deaths", -1}}};
  EXPECT_THAT(changes(rules, {{{{player(1), 1500, 9}}}, veteran(2)}, {Kind::win}), near({37, -16}));
  GameResult result{
      .kind = Kind::draw,
      .figures = {{player(1), "kills", 4}, {player(1), "deaths", 2}, {player(2), "hats", 50}}};
  EXPECT_THAT(changes(rules, {veteran(1), veteran(2)}, result), near({3, -3}));
  result.figures[0].value = 1000;
  EXPECT_THAT(changes(rules, {veteran(1), veteran(2)}, result), near({8, -8}));
  result.figures[0].value = std::nan("");
  EXPECT_EQ(code_of(rate(rules, std::array{veteran(1), veteran(2)}, result)), Code::invalid_result);
}

TEST(Ratings, AGameCreatesNone) {
  std::mt19937_64 random{1};
  for (int game = 0; game < 500; ++game) {
    std::vector<RatedTeam> teams(2 + random() % 8);
    GameResult result{.kind = static_cast<Kind>(1 + random() % 3),
                      .winner = random() % teams.size()};
    for (RatedTeam& team : teams) {
      for (auto size = random() % 5; size > 0; --size)
        team.players.push_back({player(random()), static_cast<double>(random() % 3000), 50});
      team.unrated.resize(random() % 2, 1000);
      team.faction = random() % 5;
      result.places.push_back(random() % 6);
    }
    const std::vector all = changes({.method = static_cast<RatingMethod>(game % 2)}, teams, result);
    EXPECT_NEAR(std::reduce(all.begin(), all.end()), 0, 1e-9);
  }
}

TEST(Ratings, Glicko2MatchesGlickmansExample) {
  const std::vector<RatedTeam> teams{{{{.rating = 1500, .deviation = 200}}},
                                     {{{.id = player(1), .rating = 1400, .deviation = 30}}},
                                     {{{.id = player(2), .rating = 1550, .deviation = 100}}},
                                     {{{.id = player(3), .rating = 1700, .deviation = 300}}}};
  const RatingChange change = rate({.method = RatingMethod::glicko2}, teams,
                                   {.kind = Kind::placements, .places = {3, 4, 1, 2}})
                                  .value()
                                  .front();
  // The paper rounds as it goes.
  EXPECT_NEAR(1500 + change.change, 1464.06, 0.01);
  EXPECT_NEAR(change.deviation, 151.52, 0.01);
  EXPECT_NEAR(change.volatility, 0.05999, 0.00001);
}

// From the README of the OpenSkill libraries. Their beta, 25 / 6, is that of a team's sum.
TEST(Ratings, OpenSkillMatchesThePublishedTwoAgainstTwo) {
  const RatingRules rules{
      .method = RatingMethod::openskill, .volatility = 0, .beta = 25.0 / 6 / std::sqrt(2)};
  const std::vector<RatedTeam> teams{
      {{{.rating = 25, .deviation = 25.0 / 3}, {.rating = 32.444, .deviation = 5.123}}},
      {{{.rating = 43.381, .deviation = 2.421}, {.rating = 25.188, .deviation = 6.211}}}};
  const std::vector<RatingChange> all = rate(rules, teams, {Kind::win}).value();
  const auto published = std::to_array<std::pair<double, double>>(
      {{28.669648, 8.071521}, {33.830870, 5.062773}, {43.071275, 2.416690}, {23.149503, 6.137861}});
  for (std::size_t at = 0; at < published.size(); ++at) {
    EXPECT_NEAR(teams[at / 2].players[at % 2].rating + all[at].change, published[at].first, 1e-6);
    EXPECT_NEAR(all[at].deviation, published[at].second, 1e-6);
  }
}

TEST(Ratings, EveryMethodStaysFiniteAtTheLimits) {
  for (const auto method :
       {RatingMethod::elo, RatingMethod::royale, RatingMethod::glicko2, RatingMethod::openskill}) {
    const std::vector teams{veteran(1, 1e6), veteran(2, -1e6), veteran(3, 0)};
    for (const RatingChange& change :
         rate({.method = method}, teams, {.kind = Kind::placements, .places = {3, 1, 1}}).value())
      EXPECT_TRUE(std::isfinite(change.change + change.deviation + change.volatility));
  }
}

TEST(Ratings, TheSoloInFiveAgainstOneIsExpectedToLose) {
  std::vector teams{veteran(1), veteran(2)};
  teams[0].unrated.assign(4, 1500);
  EXPECT_THAT(odds({}, teams), near({0.96, 0.04}));
  EXPECT_THAT(changes({}, teams, {Kind::win}), near({1.24, -1.24}));
  for (const RatingMethod method : {RatingMethod::glicko2, RatingMethod::openskill})
    EXPECT_LT(changes({.method = method}, teams, {Kind::win})[1] /
                  changes({.method = method, .size_advantage = 0}, teams, {Kind::win})[1],
              0.5);
  const ModeRules hunt{.factions = {{"hunters", 5}, {"monster", 1}}};
  EXPECT_THAT(odds(rating_rules_of(hunt), teams), near({0.5, 0.5}));
}

TEST(Ratings, NoTeamOfAWinningFactionLoses) {
  std::vector teams{veteran(1, 2600), veteran(2), veteran(3), veteran(4, 600)};
  teams[0].faction = teams[1].faction = 0;
  teams[2].faction = teams[3].faction = 1;
  using testing::Gt, testing::Lt;
  for (const auto method : {RatingMethod::elo, RatingMethod::glicko2, RatingMethod::openskill})
    EXPECT_THAT(changes({.method = method}, teams, {Kind::win}),
                testing::ElementsAre(Gt(0), Gt(0), Lt(0), Lt(0)));
}

TEST(Ratings, AlliesShareTheOddsOfTheirFaction) {
  std::vector teams{veteran(1, 1600), veteran(2, 1800), veteran(3), veteran(4), RatedTeam{}};
  teams[0].faction = teams[1].faction = 0;
  teams[2].faction = teams[3].faction = 1;
  EXPECT_THAT(odds({}, teams), near({0.76, 0.76, 0.24, 0.24, 0}));
}

}  // namespace
}  // namespace muster::test
