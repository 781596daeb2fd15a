#pragma once

#include <chrono>
#include <map>
#include <string>
#include <utility>

#include <benchmark/benchmark.h>

#include "muster/options.hpp"

namespace muster::bench {

/// Adds up the time of each phase of the ticks that it is told to time.
class PhaseClock {
 public:
  /// The clock must outlive the matchmaker.
  [[nodiscard]] Options timing(Options options) {
    options.on_phase = [this](Phase next) {
      const auto now = std::chrono::steady_clock::now();
      totals_[std::exchange(phase_, next)] += now - std::exchange(began_, now);
    };
    return options;
  }

  void forget() { totals_.clear(); }

  /// As counters such as `admission_ms`, for the phases that took over 2% of the time.
  void report(benchmark::State& state) {
    totals_.erase(Phase::done);
    Duration sum{};
    for (const auto& [phase, time] : totals_) sum += time;
    for (const auto& [phase, time] : totals_) {
      if (50 * time < sum) continue;
      state.counters[std::string{name_of(phase)} + "_ms"] = {
          std::chrono::duration<double, std::milli>{time}.count(),
          benchmark::Counter::kAvgIterations};
    }
  }

 private:
  Phase phase_ = Phase::done;
  std::chrono::steady_clock::time_point began_;
  std::map<Phase, Duration> totals_;
};

}  // namespace muster::bench
