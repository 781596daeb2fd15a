#include <algorithm>
#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "matching/engine.hpp"
#include "support/game.hpp"

namespace muster::test {
namespace {

ModeRules patient(ModeRules rules, Duration target) {
  rules.strategy = Strategy::patient;
  rules.target_wait = target;
  return rules;
}

ModeRules wide(ModeRules rules) {
  rules.base_window = 300;
  return rules;
}

/// Random arrivals, which depend only on the second, and the means of the matches that they get.
class Evening : public Host {
 public:
  struct Means {
    double wait_s = 0;
    double spread = 0;
    double team_gap = 0;
    double players = 0;
  };

  explicit Evening(const Rules& rules, double scale = 1, const Options& options = small_options())
      : Host{rules, options}, rules_{rules.modes.front()}, scale_{scale} {
    explains_timeouts = false;
  }

  Means play(int seconds, double tickets_per_second) {
    sums_ = {};
    matches_ = tickets_ = 0;
    for (const int end = second + seconds; second < end; tick(++second * 1s)) {
      std::mt19937_64 random{static_cast<std::uint64_t>(second)};
      next_player = 10'000 * static_cast<std::uint64_t>(second);
      for (int count = std::poisson_distribution{tickets_per_second}(random); count > 0; --count)
        arrive(random);
    }
    return {sums_.wait_s / tickets_, sums_.spread / matches_, sums_.team_gap / matches_,
            sums_.players};
  }

  void on_match_found(const Match& match) override {
    Host::on_match_found(match);
    const auto [lowest, highest] = std::ranges::minmax(match.tickets, {}, &Ticket::rating);
    sums_.spread += (highest.rating() - lowest.rating()) / scale_;
    sums_.team_gap += std::abs(match.teams[0].rating - match.teams[1].rating) / scale_;
    ++matches_;
    for (const Ticket& ticket : match.tickets) {
      sums_.wait_s += std::chrono::duration<double>{match.time - ticket.queued_at()}.count();
      sums_.players += static_cast<double>(ticket.players().size());
      ++tickets_;
    }
  }

  int second = 0;
  double share_of_newcomers = 0;

 private:
  void arrive(std::mt19937_64& random) {
    const std::array roles{static_cast<RoleId>(std::discrete_distribution{12, 53, 35}(random))};
    Player player{.rating = scale_ * std::normal_distribution<double>{1500, 300}(random)};
    if (std::bernoulli_distribution{share_of_newcomers}(random)) player.rating = 1500;
    if (rules_.base_ping) player.pings = random() % 3 == 0 ? near_west : near_east;
    std::vector players{player};
    if (rules_.team_size > 1 && random() % 4 == 0) players.push_back(player);
    if (!rules_.roles.empty()) players.back().roles = only_damage;
    if (!rules_.roles.empty()) players.front().roles = roles;
    join(players);
    admit(second * 1s + 500ms);
  }

  ModeRules rules_;
  double scale_;
  Means sums_;
  double matches_ = 0;
  double tickets_ = 0;
};

Evening::Means means_of(const ModeRules& rules, int seconds, double rate) {
  return Evening{{.modes = {rules}}}.play(seconds, rate);
}

TEST(Patient, MakesBetterMatchesAtTheSameMeanWait) {
  for (const auto& [rules, seconds, rate] :
       {std::tuple{mode(1, 2), 8000, 0.5}, {mode(5, 2), 2000, 2}}) {
    const Evening::Means eager = means_of(rules, seconds, rate);
    const auto target = std::chrono::round<Duration>(eager.wait_s * 1s);
    const Evening::Means better = means_of(patient(wide(rules), target), seconds, rate);
    EXPECT_NEAR(better.wait_s, eager.wait_s, 0.05 * eager.wait_s);
    EXPECT_LT(better.spread, 0.93 * eager.spread);
    EXPECT_LT(better.team_gap, (rules.team_size > 1 ? 0.6 : 0.93) * eager.team_gap);
  }
}

TEST(Patient, KeepsItsTargetFromPeakToNightAndAfterABurst) {
  Evening day{{.modes = {patient(wide(mode(1, 2)), 10s)}}};
  const Evening::Means peak = day.play(600, 10);
  EXPECT_NEAR(peak.wait_s, 10, 1);
  for (const double rate : {5.0, 2.5, 1.2}) EXPECT_NEAR(day.play(1200, rate).wait_s, 10, 1.5);
  const Evening::Means night = day.play(2400, 0.6);
  EXPECT_NEAR(night.wait_s, 10, 1.5);
  EXPECT_GT(night.spread, 8 * peak.spread);
  day.play(1, 5000);
  day.play(100, 0.6);
  EXPECT_NEAR(day.play(1000, 0.6).wait_s, 10, 3);
}

TEST(Patient, FollowsASuddenFallInTraffic) {
  Evening day{{.modes = {patient(wide(mode(1, 2)), 5s)}}};
  day.play(200, 200);
  day.play(120, 2);
  EXPECT_NEAR(day.play(600, 2).wait_s, 5, 1);
}

TEST(Patient, KeepsItsTargetWhenMostHaveOneRating) {
  Evening launch{{.modes = {patient(wide(mode(1, 2)), 5s)}}};
  launch.share_of_newcomers = 0.85;
  EXPECT_LT(launch.play(2000, 2).wait_s, 5.5);
}

TEST(Patient, StaysPatientUnderACapThatItsTrafficFits) {
  const ModeRules rules = patient(wide(mode(1, 2)), 10s);
  Evening capped{{.modes = {rules}}};
  capped.matchmaker.set_availability(ModeId{0}, {.max_matches_per_tick = 8});
  const Evening::Means means = capped.play(1000, 10);
  EXPECT_NEAR(means.wait_s, 10, 1);
  EXPECT_LT(means.spread, 1.2 * means_of(rules, 1000, 10).spread);
  EXPECT_EQ(capped.play(100, 40).players, 100 * 8 * 2);
}

TEST(Patient, KeepsItsTargetInLargeMatches) {
  Evening evening{{.modes = {patient(wide(mode(2, 20)), 15s)}}};
  evening.play(300, 20);
  EXPECT_NEAR(evening.play(600, 20).wait_s, 15, 1.5);
}

TEST(Patient, DoesAsWellOnAnyScaleOfRatings) {
  const ModeRules usual = patient(wide(mode(2, 2)), 8s);
  ModeRules small = usual;
  constexpr double scale = 25.0 / 1500;
  small.base_window *= scale;
  small.window_growth_per_second *= scale;
  const Evening::Means expected = means_of(usual, 1500, 2);
  const Evening::Means means = Evening{{.modes = {small}}, scale}.play(1500, 2);
  EXPECT_NEAR(means.wait_s, 8, 0.5);
  EXPECT_NEAR(means.spread, expected.spread, 0.05 * expected.spread);
  EXPECT_NEAR(means.team_gap, expected.team_gap, 0.1 * expected.team_gap);
}

TEST(Patient, EvensTheTeamsOfARoleQueueAndHoldsUpNoCrowd) {
  const Evening::Means eager = Evening{with_ping(with_roles())}.play(400, 8);
  const Evening::Means means = Evening{with_ping(patient(with_roles(), 120s))}.play(400, 8);
  EXPECT_LT(means.team_gap, eager.team_gap / 2);
  EXPECT_GT(means.players, 0.95 * eager.players);
}

TEST(Patient, SaysThatATicketWaitsAndMatchesItRatherThanLetItTimeOut) {
  ModeRules rules = patient(wide(mode(1, 2)), 60s);
  rules.max_wait = 5s;
  Host host{rules};
  host.solo(1500);
  host.solo(1750);
  host.tick(0s);
  host.tick(1s);
  const Explanation why = host.matchmaker.explain(PlayerId{1}).value();
  EXPECT_EQ(why.cause, Explanation::Cause::patience);
  EXPECT_EQ(why.summary,
            "waits for a better match, for at most 4 s more; the mode aims at a wait of 60 s");
  EXPECT_EQ(first_match(host, 2s), 5s);
  EXPECT_THAT(host.failed, testing::IsEmpty());
}

TEST(Patient, TakesTheBetterMatchThatComes) {
  Host host{patient(wide(mode(1, 2)), 10s)};
  const TicketId first = host.solo(1500);
  host.solo(1750);
  host.tick(0s);
  const TicketId better = host.solo(1510);
  EXPECT_LE(first_match(host, 2s), 3s);
  EXPECT_THAT(host.games.at(0).tickets(), testing::ElementsAre(first, better));
}

TEST(Patient, GoesOnAsItWouldHaveFromAJournalOrASnapshotAndOnAnyThreads) {
  using matching::Engine;
  Options parallel = small_options();
  parallel.threads = 2;
  const Rules rules = with_ping(patient(wide(mode(2, 2)), 6s));
  Evening original{rules};
  Evening follower{rules, 1, parallel};
  Evening restored{rules};
  const auto into = [](Host& host) {
    return [&host](const matching::Change& change) { Engine::of(host.matchmaker).restore(change); };
  };
  Engine::of(original.matchmaker).set_journal(into(follower));
  original.play(300, 4);
  Engine::of(original.matchmaker).set_journal({});
  Engine::of(original.matchmaker).snapshot(into(restored));
  original.transcript.clear();
  ASSERT_GT(original.play(100, 4).players, 300);
  for (Evening* other : {&follower, &restored}) {
    other->second = 300;
    other->play(100, 4);
    EXPECT_EQ(other->transcript, original.transcript);
  }
}

TEST(Patient, NeedsATarget) {
  ModeRules rules = mode(1, 2);
  rules.strategy = Strategy::patient;
  EXPECT_THAT(validate({.modes = {rules}}).value().message,
              testing::HasSubstr("target_wait_seconds"));
}

}  // namespace
}  // namespace muster::test
