// `tick_some`. The property tests hold its matches against the model too.

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include <gmock/gmock.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

constexpr std::size_t tickets_of_a_part = 200;

struct Crowd {
  const char* name;
  ModeRules rules;
  std::function<void(Host&, std::size_t number)> submit;
};

ModeRules tank_and_damage() {
  ModeRules rules = mode(2, 2);
  rules.roles = {{"tank", 1}, {"damage", 1}};
  return rules;
}

ModeRules in_many_pools() {
  ModeRules rules = mode(1, 2);
  rules.same = {"region"};
  return rules;
}

std::vector<Crowd> crowds() {
  return {{"many bands", mode(1, 2),
           [](Host& host, std::size_t number) { host.solo(static_cast<double>(number % 500)); }},
          {"one band", mode(2, 2), [](Host& host, std::size_t /*number*/) { host.solo(1500); }},
          {"roles", tank_and_damage(),
           [](Host& host, std::size_t number) {
             const std::array roles{static_cast<RoleId>(number % 2)};
             host.join({{.rating = 1500, .roles = roles}});
           }},
          {"many pools", in_many_pools(), [](Host& host, std::size_t number) {
             const std::string region = std::to_string(number % 1000);
             const std::array attributes{Attribute{"region", region}};
             host.solo(1500, {.attributes = attributes});
           }}};
}

TEST(TickInParts, EachIsSmallAndTogetherTheyMatchEverybody) {
  for (const auto& [name, rules, submit] : crowds()) {
    SCOPED_TRACE(name);
    Host host{rules, {.threads = 1}};
    for (std::size_t number = 0; number < 4000; ++number) submit(host, number);
    host.admit(0s);
    std::size_t parts = 0;
    for (bool is_whole = false; !is_whole && parts < 100; ++parts) {
      const std::size_t before = host.matchmaker.counts().tickets;
      is_whole = host.matchmaker.tick_some(Time{}, host, tickets_of_a_part);
      EXPECT_LE(before - host.matchmaker.counts().tickets, 2 * tickets_of_a_part);
    }
    EXPECT_LE(parts, 4000 / tickets_of_a_part + 1);
    EXPECT_EQ(host.matchmaker.counts().tickets, 0);
  }
}

TEST(TickInParts, TicketsComeAndGoBetweenThem) {
  for (const auto& [name, rules, submit] : crowds()) {
    SCOPED_TRACE(name);
    Host host{rules, {.threads = 1}};
    std::size_t number = 0;
    while (number < 4000) submit(host, number++);
    for (Duration now{}; !host.matchmaker.tick_some(Time{now}, host, tickets_of_a_part);
         now += 1ms) {
      ASSERT_LT(now, 200ms);
      for (const Ticket& ticket : host.matchmaker.tickets_after({}, 4))
        std::ignore = host.matchmaker.cancel(ticket.id()).value();
      for (int count = 0; count < 20; ++count) submit(host, number++);
    }
    const std::size_t games = host.games.size();
    host.tick(200ms);
    EXPECT_EQ(host.games.size(), games) << "the last part left a match unmade";

    std::vector<TicketId> ended;
    for (const auto& game : host.games) std::ranges::copy(game.tickets(), back_inserter(ended));
    for (const auto& failure : host.failed) ended.push_back(failure.ticket);
    for (const Ticket& ticket : host.matchmaker.tickets_after({}, number))
      ended.push_back(ticket.id());
    std::ranges::sort(ended);
    EXPECT_TRUE(ended == host.accepted);
  }
}

TEST(TickInParts, EndsAlthoughMoreArriveThanAPartTakes) {
  Host host{mode(1, 2), {.threads = 1}};
  Duration now{};
  do {
    now += 100ms;
    ASSERT_LT(now, 3s);
    for (std::size_t count = 0; count < 3 * tickets_of_a_part; ++count) host.solo(1500);
  } while (!host.matchmaker.tick_some(Time{now}, host, tickets_of_a_part));
  EXPECT_GT(now, 1s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 0);
}

TEST(TickInParts, ACapCountsForTheWholeTick) {
  Host host{mode(1, 2), {.threads = 1}};
  host.matchmaker.set_availability(ModeId{}, {.max_matches_per_tick = 300});
  for (int count = 0; count < 2000; ++count) host.solo(1500);
  EXPECT_TRUE(host.matchmaker.tick_some(Time{}, host, tickets_of_a_part));
  EXPECT_EQ(host.games.size(), 300);
}

TEST(TickInParts, ATicketThatIsDueTimesOutInTheLast) {
  ModeRules rules = mode(1, 2);
  rules.max_wait = 5s;
  Host host{rules, {.threads = 1}};
  const TicketId loner = host.solo(9000);
  host.tick(0s);
  for (int count = 0; count < 1000; ++count) host.solo(1500);
  while (!host.matchmaker.tick_some(Time{5s}, host, tickets_of_a_part))
    ASSERT_TRUE(host.failed.empty());
  EXPECT_THAT(host.failed, testing::ElementsAre(testing::Field(&Recorder::Failure::ticket, loner)));
}

}  // namespace
}  // namespace muster::test
