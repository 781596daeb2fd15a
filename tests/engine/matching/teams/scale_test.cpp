#include <random>

#include <gmock/gmock.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

TEST(Scale, SmallDifferencesCountAmongSmallRatings) {
  Host host{mode(2, 2)};
  for (const double rating : {43, 44, 48, 49}) host.solo(rating);
  host.tick(0s);
  EXPECT_THAT(host.games.at(0).ratings, testing::ElementsAre(46, 46));
}

/// On Elo's scale again.
double mean_gap(ModeRules rules, double scale) {
  rules.band_width *= scale;
  Host host{rules};
  std::mt19937_64 random{1};
  double gaps = 0;
  constexpr int matches = 100;
  for (int match = 0; match < matches; ++match) {
    for (int seat = 0; seat < rules.team_size * rules.team_count; ++seat)
      host.solo(scale * std::normal_distribution<double>{1500, 100}(random));
    host.tick(match * 1s);
    const auto [weakest, strongest] =
        std::ranges::minmax(host.games.at(static_cast<std::size_t>(match)).ratings);
    gaps += (strongest - weakest) / scale;
  }
  return gaps / matches;
}

TEST(Scale, TeamsAreAsEvenAroundTwentyFiveOrBelowOne) {
  for (ModeRules rules : {mode(2, 2), mode(5, 2), mode(3, 4), mode(8, 2)}) {
    rules.base_window = 2000;
    for (const char* mix : {"", "language"}) {
      rules.team_mix = mix;
      const double usual = mean_gap(rules, 1);
      for (const double scale : {25.0 / 1500, 0.5 / 1500})
        EXPECT_LT(mean_gap(rules, scale), 1.1 * usual + 0.5) << rules.team_size << " " << scale;
    }
  }
}

}  // namespace
}  // namespace muster::test
