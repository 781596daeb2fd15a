#include "matching/teams/balancer.hpp"

#include <algorithm>
#include <iostream>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace muster::matching {
namespace {

/// The least gap between the strongest and the weakest team, over every split of these solos.
Points least_gap(std::span<const Party> solos, std::vector<Points>& sums,
                 std::vector<std::size_t>& free_seats) {
  if (solos.empty()) return std::ranges::max(sums) - std::ranges::min(sums);
  Points least = unlimited;
  for (std::size_t team = 0; team < sums.size(); ++team) {
    if (free_seats[team] == 0) continue;
    const bool was_empty = sums[team] == 0;
    --free_seats[team];
    sums[team] += solos.front().strength;
    least = std::min(least, least_gap(solos.subspan(1), sums, free_seats));
    sums[team] -= solos.front().strength;
    ++free_seats[team];
    if (was_empty) break;  // Empty teams are all alike.
  }
  return least;
}

Points gap_of(std::span<const Party> solos, std::size_t team_size) {
  std::vector<Points> sums(solos.size() / team_size);
  for (const Party& solo : solos) sums[solo.team] += solo.strength;
  return std::ranges::max(sums) - std::ranges::min(sums);
}

struct Case {
  std::size_t team_size;
  std::size_t team_count;
  double most_mean_excess;
};

// The source of the table in docs/performance.md: solos rated evenly over 100 points.
TEST(Balance, TheHeuristicStaysCloseToTheOptimum) {
  constexpr int matches = 200;
  for (const auto [team_size, team_count, most_mean_excess] :
       {Case{2, 3, 0.1}, Case{3, 3, 1}, Case{3, 4, 1.5}, Case{4, 3, 1.5}, Case{8, 2, 1}}) {
    const Mode mode{
        {.team_size = static_cast<int>(team_size), .team_count = static_cast<int>(team_count)},
        Catalog{}};
    std::mt19937 random{1};
    Points achieved = 0;
    Points optimal = 0;
    for (int match = 0; match < matches; ++match) {
      std::vector<Party> solos(team_size * team_count);
      for (Party& solo : solos)
        solo = {.strength = static_cast<Points>(1'500'000 + random() % 100'000), .seats = 1};
      std::ranges::sort(solos, {},
                        &Party::strength);  // As a search hands them over: at their worst.
      for (std::size_t at = 0; at < solos.size(); ++at)
        solos[at].team = static_cast<std::uint16_t>(at / team_size);
      std::vector<Points> sums(team_count);
      std::vector free_seats(team_count, team_size);
      optimal += least_gap(solos, sums, free_seats);
      Balancer{}.balance(mode, mode.formations().open(), solos);
      achieved += gap_of(solos, team_size);
    }
    const double scale = matches * static_cast<double>(team_size);
    std::cout << team_count << " teams of " << team_size << ": mean gap "
              << from_points(achieved) / scale << ", optimum " << from_points(optimal) / scale
              << '\n';
    EXPECT_GE(achieved, optimal);
    EXPECT_LE(from_points(achieved - optimal) / scale, most_mean_excess);
  }
}

}  // namespace
}  // namespace muster::matching
