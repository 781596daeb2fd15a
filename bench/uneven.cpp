// Bursts of 1v1 tickets that are unlike the usual one. Each is timed as `burst/duel` is.

#include <algorithm>
#include <numeric>
#include <random>
#include <string>

#include "harness.hpp"
#include "judge.hpp"
#include "phases.hpp"

namespace muster::bench {
namespace {

/// How a case departs from the usual burst.
struct Twist {
  /// Changes the ticket with this number.
  void (*change)(std::size_t ticket, Population::Member& player) = nullptr;
  Duration wait{};
  std::size_t pools = 0;
  bool cancels_half = false;
  double least_seated = 0.99;
};

bool submit_in_pools(Matchmaker& matchmaker, const Population& population, std::size_t pools) {
  std::mt19937_64 random{1};
  for (std::size_t ticket = 0; ticket < population.tickets(); ++ticket) {
    const Population::Member member = population.party(ticket).front();
    const Player player{member.id, member.rating};
    const std::string name = std::to_string(random() % pools);
    const Attribute lobby{"l", name};
    if (!matchmaker.enqueue(
            {.players = {&player, 1}, .attributes = {&lobby, 1}, .trace = TraceId{ticket}}))
      return false;
  }
  return true;
}

/// In random order, after all have come: every other one by its player, and the rest by ticket.
bool cancel_half(Matchmaker& matchmaker, const Population& population) {
  std::vector<std::size_t> order(population.tickets());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64{1});
  order.resize(order.size() / 2);
  return std::ranges::all_of(order, [&](std::size_t ticket) {
    // A plain solo takes one stamp, so ids count from 1.
    return static_cast<bool>(ticket % 2 == 0 ? matchmaker.cancel(population.party(ticket)[0].id)
                                             : matchmaker.cancel(TicketId{ticket + 1}));
  });
}

void uneven(benchmark::State& state, const Twist& twist) {
  const auto tickets = static_cast<std::size_t>(state.range(0));
  Population population{duel(), tickets};
  if (twist.change != nullptr) population.change_solos(twist.change);
  Rules rules = duel().rules();
  if (twist.pools > 0) rules.modes[0].same = {"l"};
  PhaseClock clock;
  Options options =
      clock.timing(population.options(tickets, static_cast<std::size_t>(state.range(1))));
  options.queue_bytes *= 2;
  if (twist.pools > 0) options.expected_players *= 2;  // Each takes two cache lines.
  Judge judge{duel(), population};

  while (state.KeepRunning()) {
    Matchmaker matchmaker{rules, options};
    const bool submitted = twist.pools > 0
                               ? submit_in_pools(matchmaker, population, twist.pools)
                               : population.submit(matchmaker, 0, tickets, Time{} - twist.wait);
    if (!submitted || (twist.cancels_half && !cancel_half(matchmaker, population)))
      return fail(state, "a command was refused");
    state.SetIterationTime(seconds_of([&] { matchmaker.tick(Time{}, judge); }));

    const Judge::Verdict verdict = judge.verdict(twist.wait);
    const std::size_t stayed = twist.cancels_half ? tickets / 2 : tickets;
    const double seated = static_cast<double>(verdict.seated_players) / static_cast<double>(stayed);
    if (verdict.fault) return fail(state, *verdict.fault);
    if (verdict.seated_players + matchmaker.counts().tickets != stayed)
      return fail(state, "tickets are missing");
    if (seated < twist.least_seated) return fail(state, "too few were seated");
    state.counters["seated"] = seated;
  }
  clock.report(state);
}

void one_rating(std::size_t /*ticket*/, Population::Member& player) {
  player.rating = 1500;
}

void sequential_ids(std::size_t ticket, Population::Member& player) {
  player.id = PlayerId{ticket};
}

void shared_low_bits(std::size_t ticket, Population::Member& player) {
  player.id = PlayerId{ticket << 32U};
}

void a_million(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"tickets", "threads"})->Args({1'000'000, 2})->Apply(timed_by_hand);
}

BENCHMARK_CAPTURE(uneven, one_rating, {.change = one_rating})
    ->Apply(a_million)
    ->Args({1'000'000, 1});
BENCHMARK_CAPTURE(uneven, overdue, {.wait = std::chrono::seconds{15}})->Apply(a_million);
BENCHMARK_CAPTURE(uneven, tiny_pools, Twist{.pools = 100'000, .least_seated = 0.5})
    ->Apply(a_million);
BENCHMARK_CAPTURE(uneven, half_cancelled, {.cancels_half = true})->Apply(a_million);
BENCHMARK_CAPTURE(uneven, sequential_ids, {.change = sequential_ids})->Apply(a_million);
BENCHMARK_CAPTURE(uneven, shared_low_bits, {.change = shared_low_bits})->Apply(a_million);

}  // namespace
}  // namespace muster::bench
