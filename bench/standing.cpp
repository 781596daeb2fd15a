#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "harness.hpp"
#include "judge.hpp"
#include "phases.hpp"
#include "workload.hpp"

namespace muster::bench {
namespace {

// Cases in which a crowd waits for the roles that it lacks.

constexpr std::size_t standing_ticks = 40;
constexpr std::chrono::seconds youngest{11};
constexpr std::chrono::seconds oldest{170};

/// Admits the first `crowd` tickets with waits spread evenly, and ticks at time 0.
bool gather_crowd(Matchmaker& matchmaker, const Population& population, std::size_t crowd) {
  const Duration step = Duration{oldest - youngest} / static_cast<Duration::rep>(crowd);
  Time queued_at = Time{} - oldest;
  for (std::size_t ticket = 0; ticket < crowd; ++ticket, queued_at += step) {
    if (!population.submit(matchmaker, ticket, 1, queued_at)) return false;
  }
  Listener nobody;
  matchmaker.tick(Time{}, nobody);
  return matchmaker.counts().tickets == crowd;
}

/// Damage players wait, as one tank arrives for every two supports.
void standing(benchmark::State& state) {
  constexpr std::size_t arriving = 10'000;
  const auto crowd = static_cast<std::size_t>(state.range(0));
  Population population{roles(), 0};
  population.add_solos(crowd + standing_ticks * 2 * arriving, std::array{damage});
  const std::size_t first_arrival = population.tickets();
  population.add_solos(standing_ticks * arriving, std::array{tank, support, support});
  Judge judge{roles(), population};
  PhaseClock clock;
  Matchmaker matchmaker{roles().rules(), clock.timing(population.options(crowd, 0))};
  if (!gather_crowd(matchmaker, population, crowd))
    return fail(state, "the crowd is not all there");

  clock.forget();
  Time now;
  std::size_t next_in_crowd = crowd;
  std::size_t seated = 0;
  for (std::size_t turn = 0; state.KeepRunning(); ++turn) {
    now += std::chrono::seconds{1};
    const std::size_t gone = crowd - std::min<std::size_t>(crowd, matchmaker.counts().tickets);
    const std::size_t top_up = std::min(gone, 2 * arriving);
    bool submitted = population.submit(
        matchmaker, std::exchange(next_in_crowd, next_in_crowd + top_up), top_up, now - youngest);
    matchmaker.admit(now, judge);
    submitted =
        submitted && population.submit(matchmaker, first_arrival + turn * arriving, arriving);
    state.SetIterationTime(seconds_of([&] { matchmaker.tick(now, judge); }));

    const Judge::Verdict verdict = judge.verdict(roles().mode.max_wait);
    if (!submitted) return fail(state, "a ticket was refused");
    if (verdict.fault) return fail(state, *verdict.fault);
    seated += verdict.seated_players * 3 / 5;  // The other two of a team were waiting.
  }
  const double share = static_cast<double>(seated) / (standing_ticks * arriving);
  clock.report(state);
  state.counters["seated"] = share;
  if (share < 0.95) fail(state, "under 95% of the arrivals were seated");
}

/// The same crowd, with nobody arriving or timing out.
void idle(benchmark::State& state) {
  const auto crowd = static_cast<std::size_t>(state.range(0));
  Population population{roles(), 0};
  population.add_solos(crowd, std::array{damage});
  Rules rules = roles().rules();
  rules.modes[0].max_wait = limits::duration;
  Matchmaker matchmaker{rules, population.options(crowd, 0)};
  if (!gather_crowd(matchmaker, population, crowd))
    return fail(state, "the crowd is not all there");

  Listener nobody;
  for (Time now; state.KeepRunning();) {
    now += std::chrono::seconds{1};
    state.SetIterationTime(seconds_of([&] { matchmaker.tick(now, nobody); }));
  }
  if (matchmaker.counts().tickets != crowd) fail(state, "a ticket left the queue");
}

BENCHMARK(standing)
    ->ArgName("tickets")
    ->Arg(1'000'000)
    ->Iterations(standing_ticks)
    ->Apply(timed_by_hand);
BENCHMARK(idle)->ArgName("tickets")->Arg(1'000'000)->Iterations(1000)->Apply(timed_by_hand);

}  // namespace

}  // namespace muster::bench
