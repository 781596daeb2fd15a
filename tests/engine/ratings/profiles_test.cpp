#include <cmath>

#include <gmock/gmock.h>

#include "support/studio.hpp"

namespace muster::test {
namespace {

class Profiles : public testing::Test {
 protected:
  /// Between players 1 and 2, with the ratings that they first had.
  static GameRecord duel(std::uint64_t match, const GameResult& result, Duration time = {}) {
    return {MatchId{match}, "duel",    true, {{{{player(1), 1500}}}, {{{player(2), 1500}}}},
            result,         Time{time}};
  }
  std::size_t updates_by(const GameRecord& game) {
    return record(game, rules, profiles).value().size();
  }
  Standing standing(std::uint64_t number, const std::string& key = "duel") {
    return profiles.get(player(number)).value().modes.at(key);
  }

  const GameResult first_wins{GameResult::Kind::win, 0};
  const GameResult second_wins{GameResult::Kind::win, 1};
  RatingRules rules;
  MemoryProfiles profiles;
};

TEST_F(Profiles, ACasualGameSetsOnlyRecentOpponentsAndNoGameCountsTwice) {
  GameRecord casual = duel(1, first_wins);
  casual.ranked = false;
  EXPECT_EQ(updates_by(casual), 0);
  EXPECT_EQ(profiles.get(player(1)), (Profile{{}, {player(2)}, {MatchId{1}}}));
  EXPECT_EQ(updates_by(duel(2, first_wins)), 2);
  EXPECT_EQ(updates_by(duel(3, first_wins)), 2);
  EXPECT_EQ(updates_by(duel(2, first_wins)), 0);
  EXPECT_EQ(standing(2), (Standing{1436, 2, -2}));
  profiles.erase(player(2));
  EXPECT_EQ(profiles.get(player(2)), std::nullopt);
}

TEST_F(Profiles, ACorrectedResultIsAsIfItHadComeFirst) {
  for (const auto method : {RatingMethod::elo, RatingMethod::glicko2, RatingMethod::openskill}) {
    rules.method = method;
    profiles = {};
    updates_by(duel(1, first_wins));
    updates_by(duel(2, second_wins));
    const Standing expected = standing(1);

    profiles = {};
    updates_by(duel(1, first_wins));
    updates_by(duel(2, first_wins));
    EXPECT_EQ(updates_by(duel(2, second_wins)), 2);
    EXPECT_EQ(updates_by(duel(2, second_wins)), 0);
    Standing corrected = standing(1);
    EXPECT_NEAR(std::exchange(corrected.rating, expected.rating), expected.rating, 1e-9);
    EXPECT_EQ(corrected, expected);
  }
}

TEST_F(Profiles, AVoidGameLeavesLaterOnesTheirChangesAndCanBeRatedAgain) {
  updates_by(duel(1, first_wins));
  updates_by(duel(2, second_wins));
  updates_by(duel(3, first_wins));
  EXPECT_EQ(updates_by(duel(2, {})), 2);
  EXPECT_EQ(standing(1), (Standing{1564, 2, 2}));
  EXPECT_EQ(updates_by(duel(2, second_wins)), 2);
  EXPECT_EQ(standing(1), (Standing{1532, 3, 1}));
}

TEST_F(Profiles, ACorrectionReachesARoleAndNobodyWhoHasPlayedEightGamesSince) {
  GameRecord game = duel(1, first_wins);
  game.teams[0].players[0].role = "tank";
  updates_by(game);
  for (std::uint64_t match = 2; match < 22; ++match) {
    GameRecord other = duel(match, {GameResult::Kind::draw});
    other.teams[0].players[0].id = player(3);
    updates_by(other);
  }
  game.result = second_wins;
  game.teams[0].players[0].role.clear();
  EXPECT_EQ(updates_by(game), 1);
  EXPECT_EQ(standing(1, "duel|tank"), (Standing{1468, 1, -1}));
  EXPECT_EQ(standing(1), (Standing{1500, 1, -1}));
  EXPECT_EQ(standing(2), (Standing{1468, 21, 0}));
}

TEST_F(Profiles, UncertaintyShrinksWithGamesAndGrowsWhileAPlayerIsAway) {
  for (const auto method : {RatingMethod::glicko2, RatingMethod::openskill}) {
    rules.method = method;
    profiles = {};
    for (std::uint64_t match = 1; match <= 30; ++match)
      updates_by(duel(match, {GameResult::Kind::draw}));
    const double known = standing(1).deviation;
    EXPECT_LT(known, 150);
    EXPECT_NEAR(standing_at(Time{100 * rules.period}, standing(1), rules).deviation,
                std::hypot(known, 104.2), 1);
    EXPECT_EQ(standing_at(Time{1400 * rules.period}, standing(1), rules).deviation, 350);
    updates_by(duel(31, {GameResult::Kind::draw}, 100 * rules.period));
    EXPECT_GT(standing(1).deviation, known + 20);
  }
}

TEST_F(Profiles, ARatingFromEloIsKeptAndCountsAsKnown) {
  rules.method = RatingMethod::glicko2;
  const Standing veteran = standing_at(Time{1000h}, {1800, 500, 3}, rules);
  EXPECT_EQ(veteran.rating, 1800);
  EXPECT_NEAR(veteran.deviation, 117, 0.5);
}

TEST_F(Profiles, ANewSeasonDrawsEachRatingToTheStartOnce) {
  profiles.set(player(1), {{{"duel", {1900, 80, 4}}}});
  rules.season = 1;
  EXPECT_EQ(standing_at({}, standing(1), rules), (Standing{1700, 0, 0, 1}));
  updates_by(duel(1, first_wins));
  updates_by(duel(2, first_wins));
  EXPECT_EQ(standing(1), (Standing{1764, 2, 2, 1}));
  rules.season = 3;
  EXPECT_EQ(updates_by(duel(2, second_wins)), 0);
  EXPECT_EQ(standing_at({}, standing(1), rules).rating, 1566);
}

}  // namespace
}  // namespace muster::test
