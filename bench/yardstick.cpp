#include <algorithm>
#include <cstdint>
#include <vector>

#include "harness.hpp"
#include "workload.hpp"

namespace muster::bench {
namespace {

/// The unit for all other cases: sorting a million keys, each a rating and then an index.
void yardstick(benchmark::State& state) {
  const Population population{duel(), 1'000'000};
  std::vector<std::uint64_t> unsorted;
  for (std::size_t ticket = 0; ticket < population.tickets(); ++ticket) {
    unsorted.push_back(static_cast<std::uint64_t>(population.party(ticket)[0].rating) << 32U |
                       ticket);
  }
  while (state.KeepRunning()) {
    std::vector<std::uint64_t> keys = unsorted;
    state.SetIterationTime(seconds_of([&] { std::sort(keys.begin(), keys.end()); }));
    benchmark::DoNotOptimize(keys.data());
  }
}

BENCHMARK(yardstick)->Apply(timed_by_hand);

}  // namespace
}  // namespace muster::bench
