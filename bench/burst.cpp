#include <cstdint>

#include "harness.hpp"
#include "heap_meter.hpp"
#include "judge.hpp"
#include "phases.hpp"
#include "workload.hpp"

namespace muster::bench {
namespace {

void enqueue(benchmark::State& state) {
  const auto tickets = static_cast<std::size_t>(state.range(0));
  const Population population{duel(), tickets};
  while (state.KeepRunning()) {
    Matchmaker matchmaker{duel().rules(), population.options(tickets, 1)};
    bool submitted = false;
    state.SetIterationTime(
        seconds_of([&] { submitted = population.submit(matchmaker, 0, tickets); }));
    if (!submitted) return fail(state, "a ticket was refused");
  }
}

enum class Memory : std::uint8_t { prepared, grown };

/// One tick over tickets that all arrived at once, on a new matchmaker.
void run_burst(benchmark::State& state, const Workload& workload, Memory memory) {
  const Population population{workload, static_cast<std::size_t>(state.range(0))};
  const std::size_t tickets = population.tickets();
  PhaseClock clock;
  Options options =
      clock.timing(population.options(tickets, static_cast<std::size_t>(state.range(1))));
  if (memory == Memory::grown) options.expected_players = 0;
  Judge judge{workload, population};

  double submit_seconds = 0;
  while (state.KeepRunning()) {
    const HeapMeter heap;
    Matchmaker matchmaker{workload.rules(), options};
    bool submitted = false;
    submit_seconds += seconds_of([&] { submitted = population.submit(matchmaker, 0, tickets); });
    state.SetIterationTime(seconds_of([&] { matchmaker.tick(Time{}, judge); }));

    const Judge::Verdict verdict = judge.verdict();
    const double seated =
        static_cast<double>(verdict.seated_players) / static_cast<double>(population.players());
    if (!submitted) return fail(state, "a ticket was refused");
    if (verdict.fault) return fail(state, *verdict.fault);
    if (seated < 0.99) return fail(state, "under 99% of the players were seated");
    if (verdict.mean_spread > 20) return fail(state, "the mean spread is over 20");
    state.counters["seated"] = seated;
    state.counters["mean_spread"] = verdict.mean_spread;
    state.counters["bytes_per_ticket"] =
        static_cast<double>(heap.peak_bytes()) / static_cast<double>(tickets);
  }
  clock.report(state);
  state.counters["submit_ms"] = {1000 * submit_seconds, benchmark::Counter::kAvgIterations};
}

void burst(benchmark::State& state, const Workload& workload) {
  run_burst(state, workload, Memory::prepared);
}

/// A burst that the host did not announce in `Options::expected_players`.
void unannounced(benchmark::State& state, const Workload& workload) {
  run_burst(state, workload, Memory::grown);
}

void sized_and_threaded(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"tickets", "threads"})->Apply(timed_by_hand);
}

BENCHMARK(enqueue)->ArgName("tickets")->Arg(1'000'000)->Apply(timed_by_hand);
BENCHMARK_CAPTURE(burst, duel, duel())
    ->Apply(sized_and_threaded)
    ->ArgsProduct({{100'000, 1'000'000, 10'000'000}, {1, 2}});
BENCHMARK_CAPTURE(burst, squads, squads())
    ->Apply(sized_and_threaded)
    ->ArgsProduct({{100'000, 1'000'000}, {1, 2}});
BENCHMARK_CAPTURE(burst, royale, royale())
    ->Apply(sized_and_threaded)
    ->ArgsProduct({{100'000, 1'000'000}, {1, 2}});
BENCHMARK_CAPTURE(burst, roles, roles())
    ->Apply(sized_and_threaded)
    ->ArgsProduct({{100'000, 1'000'000}, {1, 2}});
BENCHMARK_CAPTURE(burst, everyday_duel, everyday_duel())
    ->Name("burst/everyday-duel")
    ->Apply(sized_and_threaded)
    ->ArgsProduct({{100'000, 1'000'000}, {1, 2}});
BENCHMARK_CAPTURE(burst, everyday_squads, everyday_squads())
    ->Name("burst/everyday-squads")
    ->Apply(sized_and_threaded)
    ->ArgsProduct({{100'000, 1'000'000}, {1, 2}});
// With 100,000 tickets in its 12 pools and 7 data centres, over 1% have nobody near their rating.
BENCHMARK_CAPTURE(burst, everyday_roles, everyday_roles())
    ->Name("burst/everyday-roles")
    ->Apply(sized_and_threaded)
    ->ArgsProduct({{1'000'000}, {1, 2}});
BENCHMARK_CAPTURE(unannounced, duel, duel())->Apply(sized_and_threaded)->Args({1'000'000, 2});

}  // namespace
}  // namespace muster::bench
