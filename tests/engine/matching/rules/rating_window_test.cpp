#include <array>

#include <gmock/gmock.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

TEST(RatingWindow, IsWiderForAnUncertainRatingUpToThatOfANewcomer) {
  ModeRules rules = mode(1, 2);
  rules.window_growth_per_second = 0;
  rules.window_per_deviation = 0.5;
  Host host{rules};
  const auto solo = [&](double rating, std::string_view deviation) {
    return host.solo(rating, {.attributes = std::array{Attribute{"deviation", deviation}}});
  };
  solo(1701, "");
  const TicketId newcomer = solo(1501, "9000");
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.explain(PlayerId{2}).value().window, 275);
  const TicketId other = solo(1300, "202");
  host.tick(1s);
  EXPECT_THAT(host.games.at(0).tickets(), testing::ElementsAre(newcomer, other));
  EXPECT_EQ(host.objection_to({{}}, {.attributes = std::array{Attribute{"deviation", "wide"}}}),
            Code::invalid_attribute);
}

}  // namespace
}  // namespace muster::test
