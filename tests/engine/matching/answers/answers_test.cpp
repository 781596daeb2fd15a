#include <array>
#include <map>

#include <gmock/gmock.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Pair;

std::string summary_of_first(Host& host) {
  host.tick(0s);
  return host.matchmaker.explain(PlayerId{1}).value().summary;
}

TEST(RatingCounts, CountsEachStepOfRatingsWhateverTheBands) {
  Host host{mode(50, 2)};
  for (const double rating : {-0.001, 0.0, 3.0, 4.0, 7.0, 7.5, 100.0}) host.solo(rating);
  host.admit(0s);
  ASSERT_TRUE(host.matchmaker.cancel(PlayerId{3}));
  host.admit(0s);
  std::map<double, std::size_t> counts;
  for (const RatingCount& count : host.matchmaker.counts_by_rating(4))
    counts[count.rating] = count.tickets;
  EXPECT_THAT(counts, ElementsAre(Pair(-4, 1), Pair(0, 1), Pair(4, 3), Pair(100, 1)));
  EXPECT_THROW(std::ignore = host.matchmaker.counts_by_rating(0), std::invalid_argument);
}

TEST(Explain, CountsTheCandidatesThatEachRuleRemoves) {
  ModeRules mode_rules = mode(1, 2);
  mode_rules.same = {"region"};
  mode_rules.dimensions = {{.attribute = "input"}};
  Host host{with_ping(mode_rules)};
  const auto join = [&](const Player& player, const char* input, TicketRequest request = {}) {
    const std::array attributes{Attribute{"region", "eu"}, Attribute{"input", input}};
    request.attributes = attributes;
    host.join({player}, request);
  };
  const std::array first{PlayerId{1}};
  join({.pings = near_east}, "pad", {.queued_at = Time{-2s}});
  join({.rating = 101, .pings = near_east}, "pad");
  join({.rating = -101, .pings = near_east}, "pad");
  join({.pings = near_west}, "pad");
  join({.pings = near_east}, "pad", {.blocked = first});
  join({.pings = near_east}, "pad", {.recent = first});
  join({.pings = near_east}, "keys");
  solos(host, 3, {.pings = near_east});
  host.admit(0s);

  const Explanation why = host.matchmaker.explain(PlayerId{1}).value();
  std::map<std::string, std::size_t> removed;
  for (const auto& [rule, tickets] : why.removed) removed[rule] = tickets;
  EXPECT_THAT(removed, ElementsAre(Pair("block", 1), Pair("input", 1), Pair("ping", 1),
                                   Pair("recent", 1), Pair("same", 3), Pair("window", 2)));
  EXPECT_EQ(why.pool, "test, ranked, region=eu");
  EXPECT_EQ(why.wait, 2s);
  EXPECT_EQ(why.window, 140);
  EXPECT_EQ(why.ping_limit, 60ms);
  EXPECT_EQ(why.candidates, 0);
  EXPECT_EQ(host.matchmaker.explain(PlayerId{99}), std::nullopt);
}

TEST(Explain, APredictionComesTrue) {
  Host host{mode(1, 2)};
  host.solo(1500);
  host.solo(1840);
  EXPECT_EQ(summary_of_first(host), "matches in 12 s as the window widens");
  host.tick(11'999ms);
  EXPECT_THAT(host.games, IsEmpty());
  EXPECT_EQ(host.matchmaker.explain(PlayerId{1})->matches_in, 1ms);
  host.tick(12s);
  EXPECT_EQ(host.games.size(), 1);
}

TEST(Explain, SaysWhatWillRelax) {
  Host pinged{with_ping()};
  for (const auto& pings : {near_east, near_west}) pinged.join({{.pings = pings}});
  EXPECT_EQ(summary_of_first(pinged), "matches in 10 s as the ping limit widens");

  Host rivals{mode(1, 2)};
  rivals.solo(0, {.queued_at = Time{-500ms}, .recent = std::array{PlayerId{2}}});
  rivals.solo(0);
  EXPECT_EQ(summary_of_first(rivals), "matches in 29.5 s when recent opponents may meet again");

  Host few{ModeRules{.name = "bots", .team_size = 5, .bot_fill_after = 60s}};
  few.parties({1, 1});
  EXPECT_EQ(summary_of_first(few), "matches in 60 s when bots may fill in");
}

TEST(Explain, PromisesNoMatchWithATicketThatWillHaveTimedOut) {
  Host host{mode(1, 2)};
  host.solo(0);
  host.solo(340, {.queued_at = Time{-170s}});
  EXPECT_EQ(summary_of_first(host), "needs 1 more player; window removes 1");
}

TEST(Explain, SaysWhatIsMissingAndTheTimeoutSaysTheSame) {
  const auto expect = [](Host& host, std::string_view cause, const std::string& summary) {
    EXPECT_EQ(summary_of_first(host), summary);
    EXPECT_EQ(name_of(host.matchmaker.explain(PlayerId{1})->cause), cause);
    host.tick(180s);
    ASSERT_EQ(host.failed.size(), host.accepted.size());
    EXPECT_THAT(host.failed, Each(Field(&Recorder::Failure::reason, summary)));
  };
  Host tankless{with_roles()};
  solos(tankless, 1, {.roles = only_tank});
  solos(tankless, 300, {.roles = only_damage});
  solos(tankless, 4, {.roles = only_support});
  expect(tankless, "roles", "needs 1 tank");

  Host lonely{Rules::defaults()};
  lonely.solo(0, {.attributes = std::array{Attribute{"region", "oce"}}});
  expect(lonely, "alone", "nobody else in region=oce");

  Host trios{mode(5, 2)};
  trios.parties({3, 3, 3, 3});
  expect(trios, "party_sizes", "needs parties of other sizes to fill the teams");

  Host remote{with_ping()};
  remote.solo(0);
  expect(remote, "rule", "no data centre is within the ping limit of all its players");
}

TEST(Explain, NamesEveryRoleThatWouldDo) {
  Host host{with_roles()};
  solos(host, 8, {.roles = only_damage});
  solos(host, 2, {.roles = only_support});
  solos(host, 2, {.roles = std::array{support, tank}});
  EXPECT_EQ(summary_of_first(host), "needs 2 more tank or support players");
  const Explanation why = host.matchmaker.explain(PlayerId{1}).value();
  EXPECT_EQ(why.cause, Explanation::Cause::roles);
  ASSERT_EQ(why.needs.size(), 1);
  EXPECT_EQ(why.needs[0].players, 2);
  EXPECT_THAT(why.needs[0].any_of, ElementsAre("tank", "support"));

  solos(host, 1, {.roles = only_tank});
  solos(host, 1, {.roles = only_support});
  host.tick(1s);
  EXPECT_EQ(host.games.size(), 1);
}

TEST(Explain, BlamesTheShortRoleThoughTheWindowRemovesMore) {
  ModeRules rules = with_roles();
  rules.max_window = 100;
  Host host{rules};
  solos(host, 20, {.roles = only_damage});
  solos(host, 4, {.roles = only_support});
  solos(host, 200, {.rating = 900, .roles = only_damage});
  solos(host, 2, {.rating = 900, .roles = only_tank});
  EXPECT_EQ(summary_of_first(host), "needs 2 tank");
  EXPECT_EQ(host.matchmaker.explain(PlayerId{1})->cause, Explanation::Cause::roles);
}

TEST(Explain, NamesTheRuleWhoseRelaxingWouldHelp) {
  ModeRules mode_rules = mode(1, 2);
  mode_rules.max_window = 100;
  mode_rules.dimensions = {{.attribute = "input"}};
  Rules rules = with_ping(mode_rules);
  rules.modes[0].max_ping = 50;
  Host host{rules};
  const auto join = [&](const Player& player, const std::string& input) {
    host.join({player}, {.attributes = std::array{Attribute{"input", input}}});
  };
  join({.pings = near_east}, "pad");
  join({.pings = near_west}, "pad");
  // The window removes these, but they would not do without it either.
  for (int count = 0; count < 50; ++count)
    join({.rating = 500, .pings = near_east}, std::to_string(count));
  EXPECT_EQ(summary_of_first(host), "needs 1 more player; ping removes 1");
  const Explanation why = host.matchmaker.explain(PlayerId{1}).value();
  EXPECT_EQ(why.cause, Explanation::Cause::rule);
  EXPECT_EQ(why.rule, "ping");
}

TEST(Explain, LooksAtABoundedPartOfALargePoolAndChangesNothing) {
  Host asked{with_roles(), {.threads = 1}};
  Host left_alone{with_roles(), {.threads = 1}};
  for (Host* host : {&asked, &left_alone}) {
    for (int ticket = 0; ticket < 9000; ++ticket) {
      host->join({{.rating = ticket * 7 % 900 + 0.0,
                   .roles = ticket % 9 == 0 ? std::span<const RoleId>{} : only_damage}});
    }
    host->admit(0s);
  }
  const Explanation why = asked.matchmaker.explain(PlayerId{50}).value();
  EXPECT_EQ(why.summary, "matches in the next tick");
  EXPECT_EQ(why.unexamined, 8999 - 1024);
  asked.tick(0s);
  left_alone.tick(0s);
  EXPECT_EQ(asked.transcript, left_alone.transcript);
}

TEST(WaitEstimate, FollowsTheRatingThePartySizeAndTheRole) {
  ModeRules rules = mode(2, 2);
  rules.roles = {{"tank", 1}, {"damage", 1}};
  Host host{rules};
  EXPECT_EQ(host.matchmaker.estimate_wait({}), std::nullopt);
  for (const auto& [rating, wait] : {std::pair{1000.0, 8s}, {2000.0, 3s}}) {
    solos(host, 30, {.rating = rating, .roles = only_damage}, {.queued_at = Time{-wait}});
    solos(host, 30, {.rating = rating, .roles = only_tank});
  }
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.estimate_wait({.rating = 1100, .role = damage})->median, 8s);
  EXPECT_EQ(host.matchmaker.estimate_wait({.rating = 1900, .role = damage})->median, 3s);
  EXPECT_EQ(host.matchmaker.estimate_wait({.rating = 1100, .role = tank})->p90, 0s);
  EXPECT_EQ(host.matchmaker.estimate_wait({.party_size = 2}), std::nullopt);
  EXPECT_EQ(host.matchmaker.estimate_wait({.mode = ModeId{5}}), std::nullopt);
}

}  // namespace

}  // namespace muster::test
