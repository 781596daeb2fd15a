#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <stdexcept>

#include <gmock/gmock.h>

#include "muster/self_test.hpp"
#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Filter final : public Dimension {
 public:
  using Accept = std::function<Selection(const Candidate&, std::span<const Candidate>)>;
  explicit Filter(Accept accept) : accept_{std::move(accept)} {}

  [[nodiscard]] std::string_view name() const override { return "filter"; }
  [[nodiscard]] Selection accept(const Candidate& ticket,
                                 std::span<const Candidate> candidates) const override {
    return accept_(ticket, candidates);
  }

 private:
  Accept accept_;
};

std::shared_ptr<const Dimension> accepting(const std::function<bool(double, double)>& likes) {
  return std::make_shared<Filter>(
      [likes](const Candidate& ticket, std::span<const Candidate> candidates) {
        Selection accepted;
        for (std::size_t at = 0; at < candidates.size(); ++at) {
          if (likes(ticket.ticket.rating(), candidates[at].ticket.rating())) accepted.push_back(at);
        }
        return accepted;
      });
}

using Groups = std::vector<Selection>;

std::shared_ptr<const Policy> choosing(std::function<Groups(const Choice&)> choose) {
  struct Chooser final : Policy {
    [[nodiscard]] Groups choose(const Choice& choice) const override { return function(choice); }
    std::function<Groups(const Choice&)> function;
  };
  auto policy = std::make_shared<Chooser>();
  policy->function = std::move(choose);
  return policy;
}

ModeRules duel_with(Plugins plugins) {
  return {.name = "duel", .plugins = std::move(plugins)};
}

TEST(Dimension, APairNeedsAcceptanceBothWays) {
  Host host{duel_with({{accepting(std::less_equal{})}})};
  const TicketId first = host.solo(2);
  host.solo(1);
  host.solo(3);
  const TicketId equal = host.solo(2);
  host.tick(0s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(first, equal));
}

TEST(Dimension, ALaterOneSeesOnlyWhatTheEarlierAcceptedAndNeverTooMany) {
  std::size_t most_seen = 0;
  const auto second = std::make_shared<Filter>(
      [&](const Candidate& /*ticket*/, std::span<const Candidate> candidates) {
        most_seen = std::max(most_seen, candidates.size());
        for (const Candidate& candidate : candidates) EXPECT_GE(candidate.ticket.rating(), 5);
        return Selection{};
      });
  Host host{
      duel_with({{accepting([](double /*ours*/, double theirs) { return theirs >= 5; }), second}}),
      {.threads = 1}};
  for (int ticket = 0; ticket < 3000; ++ticket) host.solo(ticket % 100);
  host.tick(0s);
  EXPECT_GT(most_seen, 0);
  EXPECT_LE(most_seen, 256);
  EXPECT_THAT(host.games, IsEmpty());
}

TEST(Dimension, OneThatThrowsOrMiscountsAcceptsNobodyAndIsReported) {
  const std::array<std::pair<Filter::Accept, std::string>, 2> faults{{
      {[](auto&, auto) -> Selection { throw std::runtime_error{"no database"}; },
       "filter: it threw: no database"},
      {[](auto&, auto) {
         return Selection{0, 7};
       },
       "filter: it accepted a position past its candidates"},
  }};
  for (const auto& [accept, report] : faults) {
    Host host{duel_with({{std::make_shared<Filter>(accept)}})};
    host.parties({1, 1});
    host.tick(0s);
    EXPECT_THAT(host.plugin_faults, ElementsAre(report));
    EXPECT_EQ(host.matchmaker.counts().tickets, 2);
  }
}

TEST(Dimension, AResumedSearchReachesThoseDeepInACrowd) {
  Host host{
      duel_with({{accepting([](double ours, double theirs) { return ours == 1 && theirs == 1; })}}),
      {.threads = 1}};
  for (int ticket = 0; ticket < 1000; ++ticket) host.solo(ticket == 900 || ticket == 905 ? 1 : 0);
  EXPECT_LT(first_match(host), 180s);
}

TEST(Policy, ChoosesWhoPlays) {
  const auto furthest = choosing([](const Choice& choice) {
    return choice.candidates.size() > 1 ? Groups{{0, choice.candidates.size() - 1}} : Groups{};
  });
  Host host{duel_with({.policy = furthest})};
  const TicketId first = host.solo(0);
  host.solo(1);
  const TicketId last = host.solo(90);
  host.solo(500);
  host.tick(0s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(first, last));
}

TEST(Policy, OverlappingAndInvalidGroupsNeverBecomeMatches) {
  const auto careless = choosing([](const Choice& /*choice*/) {
    return Groups{{}, {0}, {0, 0}, {0, 99}, {0, 1, 2}, {1, 2}, {0, 1}, {0, 2}};
  });
  Host host{duel_with({.policy = careless})};
  const TicketId middle = host.solo(0);
  host.solo(-90);
  host.solo(90);
  host.tick(0s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(middle, TicketId{2}));
  EXPECT_THAT(host.plugin_faults, ElementsAre(HasSubstr("no valid match")));
}

TEST(Policy, OneThatThrowsLosesNoTicket) {
  Host host{duel_with({.policy = choosing([](const Choice& choice) {
                         if (choice.candidates.front().wait < 3s)
                           throw std::logic_error{"too soon"};
                         return Groups{{0, 1}};
                       })})};
  host.parties({1, 1});
  EXPECT_EQ(first_match(host), 3s);
  EXPECT_THAT(host.plugin_faults, testing::Each("the policy: it threw: too soon"));
  EXPECT_EQ(host.plugin_faults.size(), 3);
}

std::vector<std::string> failed_checks(const std::function<Groups(const Choice&)>& choose) {
  std::vector<std::string> names;
  for (const SelfTestCheck& check : self_test(choose ? choosing(choose) : nullptr)) {
    if (!check.failure.empty()) names.push_back(check.name);
  }
  return names;
}

Groups first_that_fit(const Choice& choice) {
  Selection group;
  while (group.size() < std::min<std::size_t>(choice.candidates.size(), 10)) {
    group.push_back(group.size());
    if (choice.is_valid(group)) return {group};
  }
  return {};
}

TEST(SelfTest, PassesSoundPoliciesAndNamesEachKindOfFault) {
  using testing::Contains;
  EXPECT_THAT(failed_checks(nullptr), IsEmpty());
  EXPECT_THAT(failed_checks(first_that_fit), IsEmpty());
  EXPECT_THAT(failed_checks([](auto&) { return Groups{}; }), ElementsAre("it makes matches"));
  EXPECT_THAT(failed_checks([](auto&) -> Groups { throw std::bad_cast{}; }),
              Contains("it does not throw"));
  EXPECT_THAT(failed_checks([](auto&) {
                return Groups{{0, 999}, {0}};
              }),
              testing::IsSupersetOf({"it names only its candidates", "its groups do not overlap",
                                     "its groups are valid matches"}));
  std::atomic<int> calls = 0;
  EXPECT_THAT(failed_checks([&](const Choice& choice) {
                return ++calls % 3 == 0 ? Groups{} : first_that_fit(choice);
              }),
              Contains("it answers the same question the same way"));
}

}  // namespace

}  // namespace muster::test
