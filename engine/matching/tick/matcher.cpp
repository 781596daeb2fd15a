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
  outcome_.matches.clear();
  outcome_.expired.clear();
  outcome_.faults.clear();
  take_faults(faults);
  store_.pools().wake(to_ns(now), pools_);
  awake_.clear();
  for (buckets::Pool* pool : pools_) {
    const ModeId id = Mode::id_of(*pool);
    const Mode& mode = store_.modes()[static_cast<std::size_t>(id)];
    awake_.push_back(
        {pool, {&mode, &store_.records(), {}, now, store_.availability().open_datacenters(id)}});
  }

  serve_overdue();
  begin(Phase::within_bands);
  match_within_bands();
  begin(Phase::across_bands);
  match_across_bands();
  if (store_.availability().has_caps()) enforce_caps(outcome_, store_);
  begin(Phase::timeouts);
  end_tick();
  return outcome_;
}

void Matcher::serve_overdue() {
  for_each_pool(&PoolWorker::overdue, [this](PoolWorker& worker, std::size_t index) {
    AwakePool& awake = awake_[index];
    buckets::Pool& pool = *awake.pool;
    pool.bands.tidy();
    awake.scope.bands = pool.bands.all();
    worker.serve_overdue(
        awake, store_.availability().allowance(Mode::id_of(pool), *awake.scope.mode, pool.players));
  });
}

void Matcher::match_within_bands() {
  // A band without arrivals has already made every match that it can, and each team needs a ticket.
  bands_.clear();
  for (const AwakePool& awake : awake_) {
    if (awake.is_done) continue;
    for (buckets::Band& band : awake.scope.bands) {
      if (band.has_arrivals() && band.pushes() >= awake.scope.mode->team_count())
        bands_.push_back(awake.scope.only(band));
      band.forget_arrivals();
    }
  }
  const auto weigh = [this](std::size_t index) {
    return count_tickets(bands_[index].bands).tickets;
  };
  in_runs(bands_.size(), &PoolWorker::within_bands, weigh,
          [this](PoolWorker& worker, std::size_t index) {
            worker.match_within(bands_[index]);
            worker.note_fault(static_cast<ModeId>(bands_[index].mode - store_.modes().data()));
          });
}

void Matcher::match_across_bands() {
  for_each_pool(&PoolWorker::across_bands, [this](PoolWorker& worker, std::size_t index) {
    if (!awake_[index].is_done) worker.match_across(awake_[index]);
  });
}

void Matcher::end_tick() {
  outcome_.pools.resize(awake_.size());
  for (const auto& worker : workers_) worker->expired.clear();
  for_each_pool(nullptr, [this](PoolWorker& worker, std::size_t index) {
    outcome_.pools[index] = worker.end_tick(awake_[index]);
  });

  for (const auto& worker : workers_) {
    outcome_.expired.emplace_back(worker->expired);
    take_faults(worker->faults);
  }
  outcome_.ended.clear();
  for (const Outcome::Matches* matches : outcome_.matches)
    outcome_.ended.insert(outcome_.ended.end(), {matches->plain, matches->searched.slots()});
  outcome_.ended.insert(outcome_.ended.end(), outcome_.expired.begin(), outcome_.expired.end());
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
  const auto weigh = [this](std::size_t index) { return pools_[index]->tickets; };
  in_runs(awake_.size(), output, weigh, [&](PoolWorker& worker, std::size_t index) {
    work(worker, index);
    worker.note_fault(Mode::id_of(*pools_[index]));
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
    Outcome::Matches& matches = *outcome_.matches.emplace_back(&(*workers_[run].*output));
    matches.plain.clear();
    matches.searched.clear();
  }
  tasks_.for_each(run_ends_.size(), [&](std::size_t run) {
    for (std::size_t index = run == 0 ? 0 : run_ends_[run - 1]; index < run_ends_[run]; ++index) {
      work(*workers_[run], index);
    }
  });
}

}  // namespace muster::matching
