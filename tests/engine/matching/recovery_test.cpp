#include <array>
#include <random>
#include <stdexcept>

#include <gmock/gmock.h>

#include "matching/engine.hpp"
#include "support/host.hpp"

namespace muster::test {
namespace {

using matching::Change;
using matching::Engine;

/// The same traffic for the same seconds.
void play(Host& host, int from_second, int to_second) {
  for (int second = from_second; second < to_second; ++second) {
    std::mt19937_64 random{static_cast<std::uint64_t>(second)};
    host.next_player = 1000 * static_cast<std::uint64_t>(second);
    for (int count = 0; count < 12; ++count) {
      const std::array attributes{Attribute{"region", random() % 3 == 0 ? "eu" : "us"}};
      host.party(
          std::vector(1 + random() % 3, static_cast<double>(random() % 3000)),
          {.mode = static_cast<ModeId>(random() % 6), .attributes = attributes, .payload = "kept"});
    }
    ASSERT_TRUE(host.matchmaker.cancel(PlayerId{host.next_player - 3000 - random() % 10}));
    host.tick(second * 3s);
  }
}

void expect_same_future(Host& original, Host& restored) {
  ASSERT_GT(original.matchmaker.counts().tickets, 20);
  EXPECT_EQ(restored.matchmaker.counts(), original.matchmaker.counts());
  original.transcript.clear();
  play(original, 80, 160);
  play(restored, 80, 160);
  EXPECT_THAT(original.transcript, testing::HasSubstr("match"));
  EXPECT_EQ(restored.transcript, original.transcript);
}

TEST(Recovery, AFollowerOfTheJournalGoesOnExactlyAsTheOriginal) {
  Host original{Rules::defaults()};
  Host follower{Rules::defaults()};
  Engine& engine = Engine::of(original.matchmaker);
  engine.set_journal(
      [&](const Change& change) { Engine::of(follower.matchmaker).restore(change); });
  play(original, 0, 80);
  engine.set_journal({});
  expect_same_future(original, follower);
}

TEST(Recovery, ASnapshotGoesOnExactlyAsTheOriginalEvenPastTheNewLimits) {
  Host original{Rules::defaults()};
  play(original, 0, 80);
  Host restored{Rules::defaults()};
  Options tiny = small_options();
  tiny.max_tickets = 1;
  Host limited{Rules::defaults(), tiny};
  Engine::of(original.matchmaker).snapshot([&](const Change& change) {
    if (const auto* added = std::get_if<matching::TicketAdded>(&change)) {
      EXPECT_EQ(added->request.payload, "kept");
    }
    Engine::of(restored.matchmaker).restore(change);
    Engine::of(limited.matchmaker).restore(change);
  });
  EXPECT_EQ(limited.matchmaker.counts(), original.matchmaker.counts());
  expect_same_future(original, restored);
}

TEST(Recovery, ACancelledTicketLeavesNoTraceInThePairing) {
  Host original{mode(1, 2)};
  const TicketId outlier = original.solo(1509.9);
  for (const double rating : {1500.10, 1500.0, 1500.11, 1500.01}) original.solo(rating);
  ASSERT_TRUE(original.matchmaker.cancel(outlier));
  original.admit(0s);
  Host restored{mode(1, 2)};
  Engine::of(original.matchmaker).snapshot([&](const Change& change) {
    Engine::of(restored.matchmaker).restore(change);
  });
  original.transcript.clear();
  original.tick(0s);
  restored.tick(0s);
  EXPECT_EQ(restored.transcript, original.transcript);
}

// Duos no longer fit. At any step, a follower or a snapshot can finish the review.
TEST(Recovery, NewRulesReachTheTicketsInStepsAndNobodyIsPassedOver) {
  for (int steps = 1; steps <= 6; ++steps) {
    Options options = small_options();
    options.tickets_per_step = 10;
    Host original{mode(2, 30), options};
    Host follower{mode(2, 30), options};
    Host restored{mode(2, 30), options};
    Engine& engine = Engine::of(original.matchmaker);
    engine.set_journal(
        [&](const Change& change) { Engine::of(follower.matchmaker).restore(change); });
    std::vector<TicketId> solos;
    for (int count = 0; count < 40; ++count) {
      solos.push_back(original.solo(1500));
      if (count % 5 == 0) original.party({1500, 1500});
    }
    original.tick(0s);
    ModeRules changed = mode(1, 2);
    changed.name = mode(2, 30).name;
    ASSERT_FALSE(original.matchmaker.replace_rules({.modes = {changed}}));
    ASSERT_TRUE(original.matchmaker.cancel(solos.back()));
    for (int step = 1; step <= steps; ++step) original.admit(step * 1s);
    EXPECT_EQ(original.failed.size(), std::min(1 + (steps * 10 + 4) / 6, 9));
    EXPECT_EQ(
        original.matchmaker.explain(original.matchmaker.tickets_after({}, 99).back().players()[0])
                ->cause == Explanation::Cause::paused,
        steps < 5);
    engine.set_journal({});
    engine.snapshot([&](const Change& change) { Engine::of(restored.matchmaker).restore(change); });

    for (Host* host : {&original, &follower, &restored}) {
      for (int step = 7; step <= 12; ++step) host->tick(step * 1s);
      EXPECT_EQ(host->games.size(), 19);
      EXPECT_EQ(host->matchmaker.counts().tickets, 1);
    }
  }
}

TEST(Recovery, KeepsAStoredPartyThatDisagreesOnASameAttribute) {
  Host host{Rules::defaults()};
  const std::array players{Player{PlayerId{1}, 1500}, Player{PlayerId{2}, 1500}};
  const std::array regions{Attribute{"region", "eu", 0}, Attribute{"region", "us", 1}};
  Engine::of(host.matchmaker)
      .restore(matching::TicketAdded{
          TicketId{1},
          {.mode = ModeId{1}, .players = players, .attributes = regions, .queued_at = Time{}}});
  host.tick(1s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
}

TEST(Recovery, RefusesRecordsThatDoNotFit) {
  Host host{mode(1, 2)};
  Engine& engine = Engine::of(host.matchmaker);
  const std::array players{Player{PlayerId{1}, 1500}};
  using matching::TicketAdded;
  engine.restore(TicketAdded{TicketId{1}, {.players = players, .queued_at = Time{}}});
  EXPECT_THROW(engine.restore(TicketAdded{TicketId{1}, {.players = std::array{Player{}}}}),
               std::invalid_argument);
  EXPECT_THROW(engine.restore(TicketAdded{TicketId{2}, {.players = players}}),
               std::invalid_argument);
  EXPECT_THROW(engine.restore(TicketAdded{TicketId{3}, {}}), std::invalid_argument);
  EXPECT_THROW(engine.restore(matching::TicketRemoved{TicketId{4}}), std::invalid_argument);
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
}

}  // namespace
}  // namespace muster::test
