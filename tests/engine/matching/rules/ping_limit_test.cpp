#include <map>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

constexpr std::array nearer_east{Ping{east, 15ms}, Ping{west, 100ms}};
constexpr std::array nearer_west{Ping{east, 110ms}, Ping{west, 45ms}};

Rules with_wide_ping(ModeRules rules = mode(1, 2)) {
  rules.base_ping = 120;
  return {.modes = {rules}, .datacenters = {"east", "west"}};
}

/// Solos come from the west and the east in turn, and each must play at home.
void expect_local_matches(const ModeRules& rules, std::size_t players, double rating_step) {
  Host host{with_wide_ping(rules)};
  std::map<TicketId, DatacenterId> homes;
  for (std::size_t number = 0; number < players; ++number) {
    const bool is_western = number % 2 == 0;
    const std::size_t pair = number / 2;
    homes[host.join({{.rating = 1500 + rating_step * static_cast<double>(pair),
                      .pings = is_western ? nearer_west : nearer_east}})] =
        is_western ? west : east;
    host.admit(0s);
  }
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 0);
  for (const Recorder::Game& game : host.games) {
    for (const TicketId ticket : game.tickets()) EXPECT_EQ(game.datacenter, homes[ticket]);
  }
}

TEST(Ping, PlayersAreMatchedNearTheirBestDataCentre) {
  expect_local_matches(mode(1, 2), 4, 0);
  expect_local_matches(mode(1, 2), 4, 25);
  expect_local_matches(mode(1, 2), 400, 0);
  expect_local_matches(mode(5, 2), 20, 3);
}

TEST(Ping, AFarMatchIsMadeAtOnceIfThereIsNoOther) {
  Host host{with_wide_ping()};
  host.join({{.pings = nearer_west}});
  host.join({{.pings = nearer_east}});
  EXPECT_EQ(first_match(host), 0s);
}

TEST(Ping, TheLimitOverTheBestGrowsAndGoesByAPartysWorstPlayer) {
  ModeRules rules = mode(2, 2);
  rules.base_ping_over_best = Limit{5};
  rules.ping_over_best_growth_per_second = 2;
  Host host{with_wide_ping(rules)};
  // This party's pings are 110 and 100, and the other's 15 and 100.
  host.join({{.pings = nearer_west}, {.pings = nearer_east}});
  host.join({{.pings = nearer_east}, {.pings = nearer_east}});
  host.tick(0s);
  const Explanation why = host.matchmaker.explain(PlayerId{1}).value();
  EXPECT_EQ(why.rule, "ping");
  EXPECT_EQ(why.ping_limit, 105ms);
  EXPECT_EQ(why.matches_in, 2500ms);
  EXPECT_EQ(first_match(host), 3s);
  EXPECT_EQ(host.games.at(0).datacenter, east);
}

TEST(Ping, ALimitOverTheBestNeedsABasePing) {
  ModeRules rules = mode(1, 2);
  rules.base_ping_over_best = Limit{5};
  EXPECT_EQ(validate({.modes = {rules}}).value().key, "base_ping_over_best");
}

}  // namespace
}  // namespace muster::test
