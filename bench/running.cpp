#include <chrono>

#include "harness.hpp"
#include "judge.hpp"
#include "phases.hpp"
#include "workload.hpp"

// Cases in which one matchmaker runs on, a second passing between its ticks.

namespace muster::bench {
namespace {

using std::chrono::seconds;

/// Submitting a batch of `squads` tickets and ticking. Those left over wait on, and grow overdue.
void batch(benchmark::State& state) {
  const auto tickets = static_cast<std::size_t>(state.range(0));
  const Rules rules = squads().rules();
  // A ticket has timed out by the time that its players come round again.
  const auto batches = static_cast<std::size_t>(rules.modes[0].max_wait / seconds{1}) + 1;
  const Population population{squads(), batches * tickets};
  Judge judge{squads(), population};
  PhaseClock clock;
  Matchmaker matchmaker{rules, clock.timing({})};

  Time now;
  double spreads = 0;
  for (std::size_t turn = 0; state.KeepRunning(); ++turn, now += seconds{1}) {
    bool submitted = false;
    state.SetIterationTime(seconds_of([&] {
      submitted = population.submit(matchmaker, turn % batches * tickets, tickets);
      matchmaker.tick(now, judge);
    }));
    const Judge::Verdict verdict = judge.verdict(std::min(now - Time{}, rules.modes[0].max_wait));
    if (!submitted) return fail(state, "a ticket was refused");
    if (verdict.fault) return fail(state, *verdict.fault);
    if (verdict.seated_players == 0) return fail(state, "nobody was seated");
    spreads += verdict.mean_spread;
  }
  state.counters["mean_spread"] = {spreads, benchmark::Counter::kAvgIterations};
  clock.report(state);
}

/// A tick among `squads` tickets, as they arrive at a steady rate, with a cancel for one in ten.
void steady(benchmark::State& state) {
  const auto arriving = static_cast<std::size_t>(state.range(0));
  const Rules rules = squads().rules();
  const auto batches = static_cast<std::size_t>(rules.modes[0].max_wait / seconds{1}) + 1;
  const Population population{squads(), batches * arriving};
  Judge judge{squads(), population};
  PhaseClock clock;
  Matchmaker matchmaker{rules, clock.timing({})};

  std::vector<double> ticks;
  std::size_t turn = 0;
  const auto tick = [&] {
    const std::size_t first = turn % batches * arriving;
    const std::size_t earlier = (turn + batches - 1) % batches * arriving;
    bool submitted = population.submit(matchmaker, first, arriving);
    // Half of the cancels race their tickets to the tick, and the others mostly come too late.
    for (std::size_t at = 0; at < arriving; at += 10)
      submitted = submitted &&
                  matchmaker.cancel(population.party((at % 20 == 0 ? first : earlier) + at)[0].id);
    const Time now{seconds{turn++}};
    ticks.push_back(seconds_of([&] { matchmaker.tick(now, judge); }));
    return submitted ? judge.verdict(rules.modes[0].max_wait).fault : "a command was refused";
  };
  while (turn < batches) std::ignore = tick();
  ticks.clear();
  clock.forget();
  while (state.KeepRunning()) {
    if (const std::optional<std::string> fault = tick()) return fail(state, *fault);
    state.SetIterationTime(ticks.back());
  }
  state.counters["tick_p50_ms"] = 1000 * percentile(ticks, 0.5);
  state.counters["tick_p99_ms"] = 1000 * percentile(ticks, 0.99);
  clock.report(state);
}

/// A tick in 5v5 while many overdue trios wait, who cannot play without others, and duos arrive.
void backlog(benchmark::State& state) {
  constexpr std::size_t ticks = 100;  // As many as its `Iterations`, below.
  const auto waiting = static_cast<std::size_t>(state.range(0));
  const auto arriving = static_cast<std::size_t>(state.range(1));
  const Population trios{{{"trios", 5, 2}, {0, 0, 1}}, waiting};
  const Population duos{{{"duos", 5, 2}, {0, 1}}, ticks * arriving, 2};

  Listener nobody;
  Matchmaker matchmaker{squads().rules(), trios.options(waiting, 0)};
  if (!trios.submit(matchmaker, 0, waiting)) return fail(state, "a ticket was refused");
  matchmaker.tick(Time{}, nobody);

  Time now{seconds{11}};
  for (std::size_t turn = 0; state.KeepRunning(); ++turn, now += seconds{1}) {
    if (!duos.submit(matchmaker, turn * arriving, arriving))
      return fail(state, "a duo was refused");
    state.SetIterationTime(seconds_of([&] { matchmaker.tick(now, nobody); }));
  }
  // A duo that is seated takes a trio with it.
  const std::size_t seated_duos = (waiting + ticks * arriving - matchmaker.counts().tickets) / 2;
  if (100 * seated_duos < 95 * ticks * arriving) fail(state, "under 95% of the duos were seated");
}

BENCHMARK(batch)->ArgName("tickets")->Arg(1000)->Apply(timed_by_hand);
BENCHMARK(steady)
    ->ArgName("arriving")
    ->Arg(1000)
    ->Arg(10'000)
    ->Iterations(500)
    ->Apply(timed_by_hand);
BENCHMARK(backlog)
    ->ArgNames({"waiting", "arriving"})
    ->ArgsProduct({{10'000, 100'000, 1'000'000}, {0, 20}})
    ->Iterations(100)
    ->Apply(timed_by_hand);

}  // namespace
}  // namespace muster::bench
