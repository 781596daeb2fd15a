#include <array>

#include <gmock/gmock.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

ModeRules by_region(int team_size) {
  ModeRules rules = mode(team_size, 2);
  rules.same = {"region"};
  return rules;
}

TEST(Same, CountsAnAttributeThatIsGivenForAPlayer) {
  Host host{by_region(1)};
  const TicketId first = host.solo(0, {.attributes = std::array{Attribute{"region", "eu", 0}}});
  host.solo(0, {.attributes = std::array{Attribute{"region", "us", 0}}});
  host.solo(0);
  host.tick(0s);
  EXPECT_THAT(host.games, testing::IsEmpty());

  const TicketId second = host.solo(0, {.attributes = std::array{Attribute{"region", "eu"}}});
  host.tick(1s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), testing::ElementsAre(first, second));
}

TEST(Same, RejectsAPartyThatDisagrees) {
  Host host{by_region(2)};
  const auto objection_to = [&](const std::vector<Attribute>& attributes) {
    return host.objection_to({{}, {}}, {.attributes = attributes});
  };
  EXPECT_EQ(objection_to({{"region", "eu", 0}, {"region", "us", 1}}), Code::invalid_attribute);
  EXPECT_EQ(objection_to({{"region", "eu"}, {"region", "us", 1}}), Code::invalid_attribute);
  EXPECT_EQ(objection_to({{"region", "eu", 1}}), Code::invalid_attribute);
  EXPECT_EQ(objection_to({{"region", "eu"}, {"region", "eu", 1}}), std::nullopt);
  EXPECT_EQ(objection_to({{"input", "pad", 0}, {"input", "keys", 1}}), std::nullopt);
}

}  // namespace
}  // namespace muster::test
