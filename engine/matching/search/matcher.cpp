#include "matching/search/matcher.hpp"

#include <algorithm>

#include "matching/search/across_bands.hpp"
#include "matching/search/bedtime.hpp"
#include "matching/search/overdue.hpp"
#include "matching/search/within_band.hpp"

namespace muster::matching {
namespace {

// Work is weighed in tickets. A lighter run would cost more to hand over than to do.
constexpr std::size_t least_run_weight = 2048;
constexpr std::size_t most_runs = 64;
constexpr std::size_t weight_of_a_visit = 16;

}  // namespace

/// One task's results, and its scratch memory, which is kept from tick to tick.
struct alignas(buckets::cache_line_bytes) Matcher::Worker {
  explicit Worker(const Tasks& tasks) : across_bands{tasks} {}

  OverduePhase overdue;
  WithinBandPhase within_band;
  AcrossBandsPhase across_bands;
  Bedtime bedtime;

  MatchList overdue_matches;
  MatchList within_band_matches;
  MatchList across_bands_matches;
  std::vector<buckets::Slot> expired;
};

Matcher::Matcher(const Tasks& tasks) : tasks_{tasks} {}

Matcher::~Matcher() = default;

const Outcome& Matcher::run(buckets::PoolTable& pools, std::span<const Mode> modes, Time now) {
  modes_ = modes;
  now_ = now;
  outcome_.matches.clear();
  outcome_.expired.clear();
  pools.wake(to_ns(now), awake_);

  serve_overdue();
  match_within_bands();
  match_across_bands_and_expire();
  return outcome_;
}

void Matcher::serve_overdue() {
  const auto weigh = [this](std::size_t index) { return weight_of_pool(index); };
  in_runs(awake_.size(), &Worker::overdue_matches, weigh,
          [this](Worker& worker, std::size_t index) {
            worker.overdue.run(scope_of(*awake_[index]), worker.overdue_matches);
          });
}

void Matcher::match_within_bands() {
  // A band without arrivals has already made every match that it can.
  bands_.clear();
  for (buckets::Pool* pool : awake_) {
    const Scope scope = scope_of(*pool);
    for (buckets::Band& band : scope.bands) {
      if (band.has_arrivals()) bands_.push_back(scope.only(band));
      band.forget_arrivals();
    }
  }
  const auto weigh = [this](std::size_t index) {
    return weight_of_a_visit + bands_[index].total().tickets;
  };
  in_runs(bands_.size(), &Worker::within_band_matches, weigh,
          [this](Worker& worker, std::size_t index) {
            worker.within_band.run(bands_[index], worker.within_band_matches);
          });
}

void Matcher::match_across_bands_and_expire() {
  outcome_.pools.resize(awake_.size());
  for (const auto& worker : workers_) worker->expired.clear();

  const auto weigh = [this](std::size_t index) { return weight_of_pool(index); };
  const auto finish = [this](Worker& worker, std::size_t index) {
    buckets::Pool& pool = *awake_[index];
    const Scope scope = scope_of(pool);
    worker.across_bands.run(scope, pool.bookmark, worker.across_bands_matches);
    Outcome::Remainder& remainder = outcome_.pools[index] = {.pool = &pool};
    if (const auto next_timeout = worker.bedtime.expire(scope, worker.expired)) {
      remainder.counts = scope.total();
      remainder.alarm = worker.bedtime.alarm(scope, *next_timeout, pool.changed);
    }
  };
  in_runs(awake_.size(), &Worker::across_bands_matches, weigh, finish);
  for (const auto& worker : workers_) outcome_.expired.emplace_back(worker->expired);
}

// Calls `work(worker, index)` for each index below `count`, in runs of about equal weight, and
// adds each worker's `output` to the outcome.
template <class Weigh, class Work>
void Matcher::in_runs(std::size_t count, MatchList Worker::*output, const Weigh& weigh,
                      const Work& work) {
  std::size_t total = 0;
  for (std::size_t index = 0; index < count; ++index) total += weigh(index);
  const std::size_t run_weight = std::max(least_run_weight, total / most_runs + 1);

  run_ends_.clear();
  for (std::size_t index = 0, weight = 0; index < count; ++index) {
    weight += weigh(index);
    if (weight < run_weight && index + 1 < count) continue;
    run_ends_.push_back(index + 1);
    weight = 0;
  }
  while (workers_.size() < run_ends_.size()) workers_.push_back(std::make_unique<Worker>(tasks_));

  tasks_.for_each(run_ends_.size(), [&](std::size_t run) {
    Worker& worker = *workers_[run];
    (worker.*output).clear();
    for (std::size_t index = run == 0 ? 0 : run_ends_[run - 1]; index < run_ends_[run]; ++index) {
      work(worker, index);
    }
  });
  for (std::size_t run = 0; run < run_ends_.size(); ++run) {
    outcome_.matches.push_back(&(*workers_[run].*output));
  }
}

Scope Matcher::scope_of(buckets::Pool& pool) const {
  return {pool, modes_[Mode::index_of(pool)], now_};
}

std::size_t Matcher::weight_of_pool(std::size_t index) const {
  return weight_of_a_visit + awake_[index]->tickets;
}

}  // namespace muster::matching
