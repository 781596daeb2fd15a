#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

/// Plays solos at a steady rate, and expects every team to be as often the weakest, and as often
/// that of the oldest ticket, as any other.
void expect_even_chances(const Rules& rules, int arrivals_in_a_tick) {
  constexpr std::size_t games = 2000;
  Host host{rules, {.threads = 1}};
  host.explains_timeouts = false;
  std::mt19937_64 random{1};
  for (Duration now{}; host.games.size() < games; now += 1s) {
    for (int count = 0; count < arrivals_in_a_tick; ++count) {
      Player player{.rating = std::normal_distribution<double>{1500, 300}(random)};
      if (rules.modes[0].base_ping) player.pings = near_both;
      host.join({player});
    }
    host.tick(now);
  }

  const auto teams = static_cast<std::size_t>(rules.modes[0].team_count);
  std::vector<double> weakest(teams);
  std::vector<double> oldest(teams);
  const double share = 1.0 / static_cast<double>(host.games.size());
  for (const Recorder::Game& game : host.games) {
    weakest[static_cast<std::size_t>(std::ranges::min_element(game.ratings) -
                                     game.ratings.begin())] += share;
    oldest[game.team_of(game.tickets().front())] += share;
  }
  // That is four standard deviations.
  const auto are_even = testing::Each(testing::DoubleNear(1.0 / static_cast<double>(teams), 0.045));
  EXPECT_THAT(weakest, are_even);
  EXPECT_THAT(oldest, are_even);
}

TEST(TeamOrder, IsAnEvenChanceInAQuietQueue) {
  expect_even_chances({.modes = {mode(1, 2)}}, 5);
  expect_even_chances({.modes = {mode(2, 3)}}, 5);
}

TEST(TeamOrder, IsAnEvenChanceInARush) {
  expect_even_chances({.modes = {mode(1, 2)}}, 5000);
  expect_even_chances({.modes = {mode(2, 3)}}, 15'000);
  expect_even_chances(with_ping(mode(2, 2)), 10'000);
}

}  // namespace
}  // namespace muster::test
