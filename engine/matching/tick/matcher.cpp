#include "matching/tick/matcher.hpp"

#include <algorithm>
#include <numeric>

#include "matching/tick/enforce_caps.hpp"

namespace muster::matching {
namespace {

// Work is weighed in tickets. A lighter run would cost more to hand over than to do.
constexpr std::size_t least_run_weight = 2048;
constexpr std::size_t most_runs = 64;
constexpr std::size_t weight_of_a_visit = 16;

/// Those who lose a match in the last of these have to wait for the next tick.
constexpr std::size_t most_rounds_of_claims = 16;
/// With the players for so many, a band of a patient mode has nothing to gain by waiting.
constexpr std::size_t matches_in_a_full_band = 32;

}  // namespace

const Outcome& Matcher::run(Time now, std::size_t most_arrivals, std::vector<Outcome::Fault> faults,
                            const std::function<void(Phase)>& begin) {
  begin(Phase::overdue);
  outcome_.matches.clear();
  results_in_use_ = 0;
  outcome_.expired.clear();
  outcome_.borrowed.clear();
  outcome_.faults.clear();
  take_faults(faults);
  // Pools compete for caps, and for the tickets that have variants.
  const bool pools_compete = store_.availability().has_caps() || !store_.variants().empty();
  if (pools_compete) most_arrivals = unlimited;
  outcome_.is_whole_tick = store_.pools().wake(to_ns(now), most_arrivals, pools_);
  awake_.clear();
  prices_.clear();
  for (buckets::Pool* pool : pools_) {
    const ModeId id = Mode::id_of(*pool);
    const Mode& mode = store_.modes()[static_cast<std::size_t>(id)];
    awake_.push_back({pool,
                      {&mode,
                       &store_.records(),
                       {},
                       now,
                       store_.availability().open_datacenters(id),
                       pool->has_twins ? &store_.variants() : nullptr}});
    awake_.back().is_listed = pool->tickets <= buckets::Bands::most_listed &&
                              store_.pools().is_large() && !pools_compete && !mode.is_patient();
    if (mode.is_patient())
      awake_.back().scope.prices = &prices_.emplace_back(price_setter_.prices_in(*pool, mode, now));
  }

  in_play_.resize(awake_.size());
  std::iota(in_play_.begin(), in_play_.end(), 0);

  serve_overdue();
  begin(Phase::within_bands);
  match_within_bands(most_arrivals);
  begin(Phase::across_bands);
  match_across_bands();
  if (!store_.variants().empty()) settle_variants(now);
  if (store_.availability().has_caps()) enforce_caps(outcome_, store_);
  begin(Phase::timeouts);
  end_tick();
  if (!prices_.empty()) price_setter_.learn(outcome_, awake_, store_, now);
  return outcome_;
}

void Matcher::serve_overdue() {
  outcome_.pools.resize(awake_.size());
  for_each_pool([this](PoolWorker& worker, std::size_t index) {
    AwakePool& awake = awake_[index];
    buckets::Pool& pool = *awake.pool;
    if (awake.is_listed) {
      // It has bands if it was larger, or if something else has looked at it.
      if (pool.bands.listed().empty()) pool.bands.list(store_.bands_of(pool));
      outcome_.pools[index] = worker.tick_listed(awake, allowance_of(awake));
    } else {
      awake.scope.bands = store_.bands_of(pool);
      worker.serve_overdue(awake, allowance_of(awake));
    }
  });
  for (std::size_t run = 0; run < results_in_use_; ++run)
    outcome_.matches.push_back(&results_[run].later_matches);
  std::erase_if(in_play_, [this](std::size_t index) { return awake_[index].is_listed; });
}

// A band without arrivals has already made every match that it can, and each team needs a ticket.
void Matcher::list_bands(AwakePool& awake, std::size_t most_arrivals) {
  const Mode& mode = *awake.scope.mode;
  if (!awake.may_match_within_bands()) return;
  // A patient mode learns from each tick's ratings, which a few bands would misrepresent.
  const std::size_t most = mode.is_patient() ? unlimited : most_arrivals;
  awake.is_cut_short = awake.pool->arrivals > most;
  std::size_t arrivals = 0;
  for (buckets::Band& band : awake.scope.bands) {
    if (awake.is_cut_short && arrivals >= most) break;
    if (band.arrivals() > 0 && band.pushes() >= mode.team_count() &&
        (!mode.is_patient() ||
         count_tickets({&band, 1}).players >= matches_in_a_full_band * mode.seats())) {
      arrivals += band.arrivals();
      bands_.push_back({awake.scope.only(band), awake.is_cut_short ? most : unlimited});
    } else {
      band.forget_arrivals(unlimited);
    }
  }
}

void Matcher::match_within_bands(std::size_t most_arrivals) {
  bands_.clear();
  for (const std::size_t index : in_play_) list_bands(awake_[index], most_arrivals);
  const auto weigh = [this](std::size_t index) {
    return count_tickets(bands_[index].scope.bands).tickets;
  };
  in_runs(bands_.size(), weigh, [this](PoolWorker& worker, std::size_t index, std::size_t /*end*/) {
    const auto& [scope, most_tickets] = bands_[index];
    worker.match_within(scope, most_tickets);
    worker.note_fault(static_cast<ModeId>(scope.mode - store_.modes().data()));
  });
}

void Matcher::match_across_bands() {
  for_each_pool([this](PoolWorker& worker, std::size_t index) {
    AwakePool& awake = awake_[index];
    if (!awake.is_done && !awake.is_cut_short) worker.match_across(awake);
  });
}

void Matcher::settle_variants(Time now) {
  for (std::size_t settled = 0, round = 1;; ++round) {
    const std::size_t first = std::exchange(settled, outcome_.matches.size());
    const std::span<const buckets::PoolId> losers =
        claims_.settle(std::span{outcome_.matches}.subspan(first), now);
    if (losers.empty() || round == most_rounds_of_claims) return;
    for_each_pool([&](PoolWorker& worker, std::size_t index) {
      AwakePool& awake = awake_[index];
      if (!std::ranges::binary_search(losers, awake.pool->id)) return;
      worker.serve_overdue(awake, allowance_of(awake));
      if (!awake.is_done) worker.match_across(awake);
    });
  }
}

Allowance Matcher::allowance_of(const AwakePool& awake) const {
  const buckets::Pool& pool = *awake.pool;
  return store_.availability().allowance(Mode::id_of(pool), *awake.scope.mode, pool.players);
}

void Matcher::end_tick() {
  for_each_pool([this](PoolWorker& worker, std::size_t index) {
    outcome_.pools[index] = worker.end_tick(awake_[index]);
  });

  outcome_.ended.clear();
  for (const Outcome::Matches* matches : outcome_.matches)
    outcome_.ended.insert(outcome_.ended.end(), {matches->plain, matches->searched.slots()});
  outcome_.ended.emplace_back(outcome_.expired);
}

void Matcher::take_faults(std::vector<Outcome::Fault>& faults) {
  for (Outcome::Fault& fault : faults) {
    if (std::ranges::count(outcome_.faults, fault.mode, &Outcome::Fault::mode) > 0) continue;
    outcome_.faults.push_back(std::move(fault));
  }
  faults.clear();
}

template <class Work>
void Matcher::for_each_pool(const Work& work) {
  pools_.clear();
  for (const std::size_t index : in_play_) pools_.push_back(awake_[index].pool);
  const auto weigh = [this](std::size_t at) { return pools_[at]->tickets; };
  in_runs(pools_.size(), weigh, [&](PoolWorker& worker, std::size_t at, std::size_t end) {
    buckets::prefetch_next(std::span{pools_}.subspan(at, end - at));
    work(worker, in_play_[at]);
    worker.note_fault(Mode::id_of(*pools_[at]));
  });
}

// Calls `work(worker, index, end of its run)` for each index below `count`, in runs of about equal
// weight, and adds their results to the outcome.
template <class Weigh, class Work>
void Matcher::in_runs(std::size_t count, const Weigh& weigh, const Work& work) {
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

  const std::size_t first = std::exchange(results_in_use_, results_in_use_ + run_ends_.size());
  results_.resize(std::max(results_.size(), results_in_use_));
  tasks_.for_each(run_ends_.size(), [&](std::size_t run) {
    std::unique_ptr<PoolWorker> worker = take_worker();
    results_[first + run].clear();
    worker->write_to(results_[first + run]);
    for (std::size_t index = run == 0 ? 0 : run_ends_[run - 1]; index < run_ends_[run]; ++index)
      work(*worker, index, run_ends_[run]);
    const std::scoped_lock lock{idle_workers_mutex_};
    idle_workers_.push_back(std::move(worker));
  });
  for (std::size_t run = first; run < results_in_use_; ++run) collect(results_[run]);
}

// A thread mostly gets back the one that it has just used, whose memory is in its cache.
std::unique_ptr<PoolWorker> Matcher::take_worker() {
  const std::scoped_lock lock{idle_workers_mutex_};
  if (idle_workers_.empty()) return std::make_unique<PoolWorker>(tasks_);
  std::unique_ptr<PoolWorker> worker = std::move(idle_workers_.back());
  idle_workers_.pop_back();
  return worker;
}

void Matcher::collect(RunResults& results) {
  outcome_.matches.push_back(&results.matches);
  outcome_.expired.insert(outcome_.expired.end(), results.expired.begin(), results.expired.end());
  outcome_.borrowed.insert(outcome_.borrowed.end(), results.borrowed.begin(),
                           results.borrowed.end());
  take_faults(results.faults);
}

}  // namespace muster::matching
