#include "matching/tick/matcher.hpp"

#include <algorithm>

#include "matching/tick/enforce_caps.hpp"

namespace muster::matching {
namespace {

// Work is weighed in tickets. A lighter run would cost more to hand over than to do.
constexpr std::size_t least_run_weight = 2048;
constexpr std::size_t most_runs = 64;
constexpr std::size_t weight_of_a_visit = 16;

}  // namespace

const Outcome& Matcher::run(Time now, std::vector<Outcome::Fault> faults,
                            const std::function<void(Phase)>& begin) {
  begin(Phase::overdue);
  now_ = now;
  venue_ = {&store_.records(), store_.availability().open_datacenters()};
  outcome_.counted.clear();
  outcome_.drafted.clear();
  outcome_.expired.clear();
  outcome_.faults.clear();
  take_faults(faults);
  store_.pools().wake(to_ns(now), awake_);
  states_.assign(awake_.size(), {});

  serve_overdue();
  begin(Phase::within_bands);
  match_within_bands();
  begin(Phase::across_bands);
  match_across_bands();
  if (store_.availability().has_caps()) enforce_caps(outcome_, store_);
  begin(Phase::timeouts);
  schedule_wake();
  return outcome_;
}

void Matcher::serve_overdue() {
  for_each_pool(&PoolWorker::overdue, [this](PoolWorker& worker, std::size_t index) {
    buckets::Pool& pool = *awake_[index];
    pool.bands.tidy();
    const Scope scope = scope_of(pool);
    Allowance allowance =
        store_.availability().allowance(Mode::id_of(pool), *scope.mode, pool.players);
    states_[index] = {.is_rationed = allowance.binds, .is_stopped = allowance.is_spent()};
    worker.serve_overdue(scope, std::move(allowance));
  });
}

void Matcher::match_within_bands() {
  // A band without arrivals has already made every match that it can, and each team needs a ticket.
  bands_.clear();
  for (std::size_t index = 0; index < awake_.size(); ++index) {
    if (states_[index].is_rationed) continue;
    const Scope scope = scope_of(*awake_[index]);
    for (buckets::Band& band : scope.bands) {
      if (band.has_arrivals() && band.pushes() >= scope.mode->team_count())
        bands_.push_back(scope.only(band));
      band.forget_arrivals();
    }
  }
  const auto weigh = [this](std::size_t index) { return bands_[index].total().tickets; };
  in_runs(bands_.size(), &PoolWorker::within_bands, weigh,
          [this](PoolWorker& worker, std::size_t index) {
            worker.match_within(bands_[index]);
            worker.note_fault(static_cast<ModeId>(bands_[index].mode - store_.modes().data()));
          });
}

void Matcher::match_across_bands() {
  for_each_pool(&PoolWorker::across_bands, [this](PoolWorker& worker, std::size_t index) {
    if (states_[index].is_rationed) return;
    states_[index].is_in_doubt = worker.match_across(scope_of(*awake_[index]));
  });
}

void Matcher::schedule_wake() {
  outcome_.pools.resize(awake_.size());
  for (const auto& worker : workers_) worker->expired.clear();
  for_each_pool(nullptr, [this](PoolWorker& worker, std::size_t index) {
    buckets::Pool& pool = *awake_[index];
    const PoolState state = states_[index];
    outcome_.pools[index] =
        worker.schedule_wake(pool, scope_of(pool), state.is_stopped, state.is_in_doubt);
  });

  for (const auto& worker : workers_) {
    outcome_.expired.emplace_back(worker->expired);
    take_faults(worker->faults);
  }
}

void Matcher::take_faults(std::vector<Outcome::Fault>& faults) {
  for (Outcome::Fault& fault : faults) {
    if (std::ranges::count(outcome_.faults, fault.mode, &Outcome::Fault::mode) > 0) continue;
    outcome_.faults.push_back(std::move(fault));
  }
  faults.clear();
}

template <class Work>
void Matcher::for_each_pool(PoolWorker::Matches PoolWorker::*output, const Work& work) {
  const auto weigh = [this](std::size_t index) { return awake_[index]->tickets; };
  in_runs(awake_.size(), output, weigh, [&](PoolWorker& worker, std::size_t index) {
    work(worker, index);
    worker.note_fault(Mode::id_of(*awake_[index]));
  });
}

// Calls `work(worker, index)` for each index below `count`, in runs of about equal weight, and
// adds each worker's `output`, if there is one, to the outcome.
template <class Weigh, class Work>
void Matcher::in_runs(std::size_t count, PoolWorker::Matches PoolWorker::*output,
                      const Weigh& weigh, const Work& work) {
  std::size_t total = 0;
  for (std::size_t index = 0; index < count; ++index) total += weight_of_a_visit + weigh(index);
  const std::size_t run_weight = std::max(least_run_weight, total / most_runs + 1);

  run_ends_.clear();
  for (std::size_t index = 0, weight = 0; index < count; ++index) {
    weight += weight_of_a_visit + weigh(index);
    if (weight < run_weight && index + 1 < count) continue;
    run_ends_.push_back(index + 1);
    weight = 0;
  }
  while (workers_.size() < run_ends_.size())
    workers_.push_back(std::make_unique<PoolWorker>(tasks_));

  for (std::size_t run = 0; run < run_ends_.size() && output != nullptr; ++run) {
    PoolWorker::Matches& matches = *workers_[run].*output;
    outcome_.counted.emplace_back(&matches.counted)->clear();
    outcome_.drafted.emplace_back(&matches.drafted)->clear();
  }
  tasks_.for_each(run_ends_.size(), [&](std::size_t run) {
    for (std::size_t index = run == 0 ? 0 : run_ends_[run - 1]; index < run_ends_[run]; ++index) {
      work(*workers_[run], index);
    }
  });
}

Scope Matcher::scope_of(buckets::Pool& pool) const {
  return {pool, store_.modes()[static_cast<std::size_t>(Mode::id_of(pool))], venue_, now_};
}

}  // namespace muster::matching
