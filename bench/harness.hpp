#pragma once

#include <chrono>
#include <span>
#include <string>

#include <benchmark/benchmark.h>

namespace muster::bench {

[[nodiscard]] inline double in_seconds(std::chrono::duration<double> duration) {
  return duration.count();
}

/// The wall-clock seconds that `work()` takes.
template <class Work>
[[nodiscard]] double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

/// The value that this share of the samples is not above. It reorders them.
[[nodiscard]] double percentile(std::span<double> samples, double share);

/// Reports the times that a case gives to `SetIterationTime`, in milliseconds.
void timed_by_hand(benchmark::internal::Benchmark* benchmark);

/// Fails the case, and makes the program exit with 1.
void fail(benchmark::State& state, const std::string& fault);

}  // namespace muster::bench
