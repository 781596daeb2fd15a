#include "harness.hpp"

namespace muster::bench {
namespace {

bool any_case_failed = false;

}  // namespace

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
