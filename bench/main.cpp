#include <algorithm>

#include "harness.hpp"

namespace muster::bench {
namespace {

bool any_case_failed = false;

}  // namespace

double percentile(std::span<double> samples, double share) {
  const auto place = samples.begin() +
                     static_cast<std::ptrdiff_t>(share * static_cast<double>(samples.size() - 1));
  std::ranges::nth_element(samples, place);
  return *place;
}

void timed_by_hand(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond);
}

void fail(benchmark::State& state, const std::string& fault) {
  any_case_failed = true;
  state.SkipWithError(fault.c_str());
}

}  // namespace muster::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return muster::bench::any_case_failed ? 1 : 0;
}
