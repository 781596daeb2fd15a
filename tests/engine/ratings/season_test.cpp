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

/// A thousand players with hidden skills, who all queue through a real matchmaker in each round.
class Season : public Listener {
 public:
  Season(const ModeRules& mode, std::uint64_t seed)
      : mode_{mode},
        matchmaker_{{.modes = {mode}}, {.threads = 1, .submitting_threads = 1}},
        random_{seed},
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

  [[nodiscard]] double widest_error() const {
    double widest = 0;
    for (std::size_t number = 0; number < skills_.size(); ++number)
      widest = std::max(widest, std::abs(rating_of(number) - skills_[number]));
    return widest;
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
    GameRecord game{match.id, mode_.name, true, {}, {GameResult::Kind::placements}};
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
  std::mt19937_64 random_;
  std::vector<double> skills_;
  Time now_;
};

/// After which the rank correlation first reaches 0.9, as the mean of some seeds.
double games_to_converge(ModeRules mode, RatingMethod method, std::uint64_t runs) {
  mode.ratings.method = method;
  double games = 0;
  for (std::uint64_t seed = 1; seed <= runs; ++seed) {
    Season season{mode, seed};
    for (int rounds = 0; rounds < 1000 && season.correlation() < 0.9; rounds += 5, games += 5) {
      for (int round = 0; round < 5; ++round) season.play_round();
    }
  }
  return games / static_cast<double>(runs);
}

TEST(Season, Glicko2StaysNearTheSkillsInGamesOfManyTeams) {
  Season season{{.name = "50 solos",
                 .team_count = 50,
                 .base_window = 5000,
                 .ratings = {RatingMethod::glicko2}},
                1};
  for (int round = 0; round < 20; ++round) season.play_round();
  EXPECT_LT(season.widest_error(), 800);
}

// The source of the table in docs/ratings.md. It is too slow for a sanitizer, but for its duels.
TEST(Season, RatingsConvergeOnHiddenSkills) {
  constexpr bool is_whole = MUSTER_TEST_SEEDS >= 1000;
  using enum RatingMethod;
  for (const auto& [mode, most_games] : {std::pair{ModeRules{"1v1", 1, 2}, 30},
                                         {{"5v5", 5, 2}, 330},
                                         {{"100 solos", 1, 100}, 40},
                                         {{"25 squads of 4", 4, 25}, 200}}) {
    std::cout << mode.name << ":";
    for (const RatingMethod method : {mode.team_count > 2 ? royale : elo, glicko2, openskill}) {
      const double games = games_to_converge(mode, method, is_whole ? 5 : 1);
      std::cout << ' ' << games;
      EXPECT_LE(games, method == openskill ? std::min(most_games, 200) : most_games);
    }
    std::cout << '\n';
    if (!is_whole) return;
  }
}

}  // namespace
}  // namespace muster::test
