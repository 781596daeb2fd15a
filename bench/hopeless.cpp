#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <numeric>

#include "harness.hpp"
#include "muster/plugins.hpp"
#include "workload.hpp"

namespace muster::bench {
namespace {

// Pools that cannot match. The time is that of their first tick, with admission. The counters are
// over the 170 ticks after it.

struct Deadlock {
  Rules rules;
  Options options;
  std::function<bool(Matchmaker&)> submit;
};

Deadlock of_population(const Rules& rules, Population&& tickets) {
  const auto population = std::make_shared<const Population>(std::move(tickets));
  return {rules, population->options(population->tickets(), 0),
          [population](Matchmaker& matchmaker) {
            return population->submit(matchmaker, 0, population->tickets());
          }};
}

Deadlock one_role(std::size_t tickets) {
  Population population{roles(), 0};
  population.add_solos(tickets, std::array{damage});
  return of_population(roles().rules(), std::move(population));
}

Deadlock trios(std::size_t tickets) {
  return of_population(squads().rules(), {{squads().mode, {0, 0, 1}}, tickets});
}

/// Everyone blocks everyone whom they could meet: 15 others, since no list holds 100,000.
Deadlock blocking(std::size_t tickets) {
  constexpr std::size_t circle = 16;
  Rules rules = duel().rules();
  rules.modes[0].max_window = 100;
  const auto submit = [tickets](Matchmaker& matchmaker) {
    std::array<PlayerId, circle - 1> blocked{};
    for (std::size_t ticket = 0; ticket < tickets; ++ticket) {
      const std::size_t first = ticket - ticket % circle;
      for (std::size_t at = 1; at < circle; ++at)
        blocked[at - 1] = PlayerId{first + (ticket + at) % circle};
      const Player player{PlayerId{ticket}, 10.0 * static_cast<double>(first)};
      if (!matchmaker.enqueue({.players = {&player, 1}, .blocked = blocked})) return false;
    }
    return true;
  };
  return {rules,
          {.queue_bytes = 320 * tickets, .submitting_threads = 1, .expected_players = 4 * tickets},
          submit};
}

/// Everyone refuses everyone, through a plug-in.
Deadlock refusing(std::size_t tickets) {
  struct Nobody final : Dimension {
    [[nodiscard]] std::string_view name() const override { return "nobody"; }
    [[nodiscard]] Selection accept(const Candidate& /*ticket*/,
                                   std::span<const Candidate> /*candidates*/) const override {
      return {};
    }
  };
  Rules rules = duel().rules();
  rules.modes[0].plugins.dimensions = {std::make_shared<Nobody>()};
  return of_population(rules, {duel(), tickets});
}

void hopeless(benchmark::State& state, Deadlock (*make)(std::size_t)) {
  const auto tickets = static_cast<std::size_t>(state.range(0));
  const Deadlock deadlock = make(tickets);
  Listener nobody;
  std::vector<double> later_ms;
  while (state.KeepRunning()) {
    Matchmaker matchmaker{deadlock.rules, deadlock.options};
    if (!deadlock.submit(matchmaker)) return fail(state, "a ticket was refused");
    state.SetIterationTime(seconds_of([&] { matchmaker.tick(Time{}, nobody); }));
    for (std::chrono::seconds now{1}; now.count() <= 170; ++now) {
      later_ms.push_back(1000 * seconds_of([&] { matchmaker.tick(Time{now}, nobody); }));
    }
    if (matchmaker.counts().tickets != tickets) return fail(state, "a ticket left the queue");
  }
  std::ranges::sort(later_ms);
  state.counters["later_p50_ms"] = later_ms[later_ms.size() / 2];
  state.counters["later_mean_ms"] =
      std::reduce(later_ms.begin(), later_ms.end()) / static_cast<double>(later_ms.size());
  state.counters["later_max_ms"] = later_ms.back();
}

void crowded(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("tickets")->Arg(100'000)->Apply(timed_by_hand);
}

BENCHMARK_CAPTURE(hopeless, one_role, one_role)->Apply(crowded);
BENCHMARK_CAPTURE(hopeless, trios, trios)->Apply(crowded);
BENCHMARK_CAPTURE(hopeless, blocking, blocking)->Apply(crowded);
BENCHMARK_CAPTURE(hopeless, refusing, refusing)->Apply(crowded);

}  // namespace

}  // namespace muster::bench
