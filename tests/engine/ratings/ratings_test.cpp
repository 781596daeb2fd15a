#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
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

TEST(Profiles, ACasualGameSetsOnlyRecentOpponentsAndNoGameCountsTwice) {
  MemoryProfiles profiles;
  GameRecord game{MatchId{1}, "duel", false, {veteran(1), veteran(2)}, {Kind::win}};
  EXPECT_TRUE(record(game, {}, profiles).value().empty());
  EXPECT_EQ(profiles.get(player(1)), (Profile{{}, {player(2)}, {MatchId{1}}}));
  game.ranked = true;
  for (const std::uint64_t match : {2U, 3U, 2U}) {
    game.match = MatchId{match};
    ASSERT_TRUE(record(game, {}, profiles));
  }
  EXPECT_EQ(profiles.get(player(2))->modes.at("duel"), (Standing{1436, 2, -2}));
  profiles.erase(player(2));
  EXPECT_EQ(profiles.get(player(2)), std::nullopt);
}

/// A thousand players with hidden skills, who all queue through a real matchmaker in each round.
class Season : public Listener {
 public:
  explicit Season(const ModeRules& mode)
      : mode_{mode},
        matchmaker_{{.modes = {mode}}, {.threads = 1, .submitting_threads = 1}},
        skills_(1000) {
    std::normal_distribution<double> skill{1500, 300};
    for (double& each : skills_) each = skill(random_);
  }

  void play_round() {
    std::vector<std::size_t> order(skills_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    for (const std::size_t number : order)
      ASSERT_TRUE(
          matchmaker_.enqueue({.players = std::array{Player{player(number), rating_of(number)}}}));
    for (const Duration wait : {1s, 170s, 20s}) matchmaker_.tick(now_ += wait, *this);
  }

  /// Spearman's.
  [[nodiscard]] double correlation() const {
    std::vector<double> ratings(skills_.size());
    for (std::size_t number = 0; number < ratings.size(); ++number)
      ratings[number] = rating_of(number);
    const auto rank = [](const std::vector<double>& all, double own) {
      return static_cast<double>(
                 std::ranges::count_if(all, [own](double other) { return other < own; })) +
             static_cast<double>(std::ranges::count(all, own)) / 2;
    };
    double squares = 0;
    for (std::size_t at = 0; at < ratings.size(); ++at)
      squares += std::pow(rank(ratings, ratings[at]) - rank(skills_, skills_[at]), 2);
    const auto count = static_cast<double>(ratings.size());
    return 1 - 6 * squares / (count * (count * count - 1));
  }

  // A team's form is its mean skill and Gumbel noise, which gives any two teams Elo's odds.
  void on_match_found(const Match& match) override {
    GameRecord game{match.id, mode_.name, true, {}, {Kind::placements}};
    std::vector<double> forms;
    for (const Team& team : match.teams) {
      game.teams.emplace_back();
      forms.push_back(std::extreme_value_distribution<double>{0, 400 / std::log(10)}(random_));
      for (const Ticket& ticket : team.tickets) {
        game.teams.back().players.push_back({ticket.players().front(), ticket.rating()});
        forms.back() +=
            skills_[static_cast<std::size_t>(ticket.players().front())] / mode_.team_size;
      }
    }
    for (const double form : forms) {
      game.result.places.push_back(static_cast<std::size_t>(
          std::ranges::count_if(forms, [form](double other) { return other >= form; })));
    }
    ASSERT_TRUE(record(game, mode_.ratings, profiles_));
  }

 private:
  [[nodiscard]] double rating_of(std::size_t number) const {
    const std::optional<Profile> profile = profiles_.get(player(number));
    return profile ? profile->modes.at(mode_.name).rating : 1500;
  }

  const ModeRules mode_;
  Matchmaker matchmaker_;
  MemoryProfiles profiles_;
  std::mt19937_64 random_{1};
  std::vector<double> skills_;
  Time now_;
};

// The source of the table in docs/ratings.md.
TEST(Season, RatingsConvergeOnHiddenSkills) {
  const RatingRules royale{.method = RatingMethod::royale};
  for (const ModeRules& mode :
       {ModeRules{"1v1", 1, 2}, ModeRules{"5v5", 5, 2},
        ModeRules{.name = "royale of 100", .team_count = 100, .ratings = royale},
        ModeRules{
            .name = "royale of 25 squads", .team_size = 4, .team_count = 25, .ratings = royale}}) {
    Season season{mode};
    int games = 0;
    for (; games < 1000 && season.correlation() < 0.9; games += 5) {
      for (int round = 0; round < 5; ++round) season.play_round();
    }
    std::cout << mode.name << ": " << season.correlation() << " after " << games << " games\n";
    EXPECT_GE(season.correlation(), 0.9);
  }
}

}  // namespace

}  // namespace muster::test
