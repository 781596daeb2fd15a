// Running queues of real games' tickets, on one thread. The time is that of all ticks from the
// first arrival to the last.

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>

#include "harness.hpp"
#include "live_judge.hpp"
#include "live_traffic.hpp"

namespace muster::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t busy_rate = 400;

std::vector<double> mostly_solos() {
  return {756, 139, 55, 22, 27};
}

Workload with_ping(Workload workload) {
  workload.mode.base_ping = roles().mode.base_ping;
  workload.mode.ping_growth_per_second = roles().mode.ping_growth_per_second;
  workload.mode.max_ping = roles().mode.max_ping;
  return workload;
}

LiveWorkload live_duel() {
  return {with_ping(duel()), 1, 40};
}

LiveWorkload live_squads() {
  ModeRules mode = squads().mode;
  mode.same = {"region"};
  return {{mode, mostly_solos()}, 5, 200};
}

LiveWorkload live_roles() {
  return {{roles().mode, mostly_solos()}, 5, 200};
}

LiveWorkload live_shooter() {
  LiveWorkload live = live_roles();
  ModeRules& mode = live.workload.mode;
  mode.window_growth_per_second = 4;
  mode.max_window = 500;
  mode.max_wait = 600s;
  mode.dimensions = {{DimensionRule::Kind::shared_item, "maps"},
                     {DimensionRule::Kind::distance, "level", 40}};
  return live;
}

LiveWorkload live_shooter_with_team_gap() {
  LiveWorkload live = live_shooter();
  live.workload.mode.max_team_gap = Limit{40, {.per_second = 1}};
  return live;
}

LiveWorkload live_shooter_with_patience() {
  LiveWorkload live = live_shooter();
  live.workload.mode.strategy = Strategy::patient;
  live.workload.mode.target_wait = std::chrono::seconds{120};
  return live;
}

LiveWorkload live_royale() {
  LiveWorkload live{with_ping(royale()), 4, 2000};
  live.workload.mode.base_window = 250;
  live.workload.mode.bot_fill_after = 90s;
  return live;
}

std::multimap<Time, PlayerId> cancels_of(std::span<const LiveTicket> traffic) {
  std::multimap<Time, PlayerId> cancels;
  for (const LiveTicket& ticket : traffic) {
    if (ticket.cancel) cancels.emplace(*ticket.cancel, ticket.members.front().id);
  }
  return cancels;
}

void play(benchmark::State& state, const LiveWorkload& live, std::size_t tickets) {
  const ModeRules& mode = live.workload.mode;
  const std::vector<LiveTicket> traffic =
      make_traffic(live, tickets, static_cast<double>(state.range(0)));
  const std::multimap<Time, PlayerId> cancels = cancels_of(traffic);

  while (state.KeepRunning()) {
    Matchmaker matchmaker{live.workload.rules(), {.threads = 1, .submitting_threads = 1}};
    LiveJudge judge{mode, traffic};
    std::vector<double> ticks_ms;
    std::size_t peak_queue = 0;
    std::size_t next = 0;
    auto cancel = cancels.begin();
    for (Time now{1s}; next < tickets; now += 1s) {
      for (; next < tickets && traffic[next].arrival <= now; ++next) {
        if (!traffic[next].submit(matchmaker, mode, next))
          return fail(state, "a ticket was refused");
      }
      for (; cancel != cancels.end() && cancel->first <= now; ++cancel) {
        if (!matchmaker.cancel(cancel->second)) return fail(state, "a cancel was refused");
      }
      ticks_ms.push_back(1000 * seconds_of([&] { matchmaker.tick(now, judge); }));
      if (const std::string_view fault = judge.fault(); !fault.empty())
        return fail(state, std::string{fault});
      peak_queue = std::max<std::size_t>(peak_queue, matchmaker.counts().tickets);
    }
    if (judge.seated_tickets() == 0) return fail(state, "nobody was seated");

    const double total_ms = std::reduce(ticks_ms.begin(), ticks_ms.end());
    state.SetIterationTime(total_ms / 1000);
    state.counters["mean_ms"] = total_ms / static_cast<double>(ticks_ms.size());
    state.counters["p99_ms"] = percentile(ticks_ms, 0.99);
    state.counters["max_ms"] = std::ranges::max(ticks_ms);
    state.counters["seated"] =
        static_cast<double>(judge.seated_tickets()) / static_cast<double>(tickets);
    state.counters["peak_queue"] = static_cast<double>(peak_queue);
  }
}

void live(benchmark::State& state, const LiveWorkload& workload) {
  play(state, workload, state.range(0) == busy_rate ? 100'000 : 10'000);
}

/// Free-for-alls of solos, for so many ticks. With lists, each names everybody else of a former
/// match.
void large(benchmark::State& state, int seats, bool has_lists, std::size_t ticks) {
  const std::size_t opponents = has_lists ? static_cast<std::size_t>(seats - 1) : 0;
  play(state, {{{"large", 1, seats}, {1}}, opponents, 2000},
       ticks * static_cast<std::size_t>(state.range(0)));
}

void once(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("rate")->Iterations(1)->Apply(timed_by_hand);
}

BENCHMARK_CAPTURE(live, duel, live_duel())->Arg(20)->Arg(busy_rate)->Apply(once);
BENCHMARK_CAPTURE(live, squads, live_squads())->Arg(20)->Arg(busy_rate)->Apply(once);
BENCHMARK_CAPTURE(live, roles, live_roles())->Arg(8)->Arg(busy_rate)->Apply(once);
BENCHMARK_CAPTURE(live, shooter, live_shooter())->Arg(8)->Arg(busy_rate)->Apply(once);
BENCHMARK_CAPTURE(live, team_gap, live_shooter_with_team_gap())->Arg(8)->Apply(once);
BENCHMARK_CAPTURE(live, patient, live_shooter_with_patience())->Arg(8)->Apply(once);
BENCHMARK_CAPTURE(live, royale, live_royale())->Arg(20)->Arg(busy_rate)->Apply(once);
BENCHMARK_CAPTURE(large, 100_with_lists, 100, true, 7)->Arg(300)->Apply(once);
BENCHMARK_CAPTURE(large, 100_with_lists_for_a_minute, 100, true, 60)->Arg(300)->Apply(once);
BENCHMARK_CAPTURE(large, 200_plain, 200, false, 120)->Arg(300)->Apply(once);

}  // namespace
}  // namespace muster::bench
