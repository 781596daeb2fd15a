#include "matching/tick/pool_worker.hpp"

#include <algorithm>
#include <utility>

namespace muster::matching {
namespace {

Allowance without_caps(const Scope& scope) {
  return {.datacenters = scope.mode->ping() ? scope.open_datacenters : all_datacenters};
}

bool has_waited(const Scope& pool, Duration wait) {
  bool has_one = false;
  for (buckets::Band& band : pool.bands) {
    band.for_each_queue([&](buckets::Queue& queue) {
      has_one = has_one || (!queue.empty() &&
                            from_ns(queue.front().seniority.queued_at_ns) <= pool.now - wait);
    });
  }
  return has_one;
}

}  // namespace

QueueCounts count_tickets(std::span<buckets::Band> bands) {
  QueueCounts counts;
  const auto add = [&](std::size_t tickets, std::size_t size) {
    counts.tickets += tickets;
    counts.players += tickets * size;
  };
  for (buckets::Band& band : bands) {
    for (const buckets::KeyedQueue& keyed : band.keyed_queues())
      add(keyed.queue.size(), Kind::of(keyed.key).players);
    for (std::size_t size = 1; size <= band.largest_party(); ++size) add(band.count(size), size);
  }
  return counts;
}

void RunResults::clear() {
  for (Outcome::Matches* each : {&matches, &later_matches}) {
    each->plain.clear();
    each->searched.clear();
  }
  expired.clear();
  borrowed.clear();
  faults.clear();
}

void PoolWorker::open(const Scope& scope, const buckets::SearchMemory* memory,
                      Allowance allowance) {
  if (!driver_) driver_ = std::make_unique<MatchDriver>(tasks_);
  driver_->open(scope, memory, std::move(allowance), matches_->searched);
}

// A pool with more players than its caps let it seat is served oldest first only.
void PoolWorker::serve_overdue(AwakePool& awake, Allowance allowance) {
  const Mode& mode = *awake.scope.mode;
  WakeScheduler::wake(*awake.pool, awake.scope);
  awake.is_stopped = allowance.is_spent();
  awake.is_done = allowance.binds;
  const Duration overdue = mode.is_patient() ? mode.patience() : mode.rules().priority_after;
  const Duration least_wait = allowance.binds ? Duration{} : overdue;
  // A pool that has slept may well have no match, and it pays to find that out first.
  const bool is_in_question = awake.pool->has_slept && !mode.is_patient();
  if (awake.is_stopped || (!is_in_question && !has_waited(awake.scope, least_wait))) return;

  open(awake.scope, awake.pool->memory.get(), std::move(allowance));
  const bool may_match = driver_->may_match();
  awake.may_sleep = WakeScheduler::may_sleep(*awake.pool, mode, driver_->seeds());
  if (may_match) driver_->serve_oldest_first(mode.formations().all(), least_wait);
  awake.is_done = awake.is_done || !may_match || !driver_->may_match();
  awake.scope.doubts = driver_->view().doubts();
  driver_->close();
}

void PoolWorker::match_within(const Scope& scope, std::size_t most_tickets) {
  buckets::Band& band = scope.bands.front();
  Allowance allowance = without_caps(scope);
  if (band.arrivals() > most_tickets) allowance.matches = most_tickets / scope.mode->seats() + 1;
  if (!band.empty() && !plain_band_.match(scope, allowance.matches, matches_->plain)) {
    open(scope, nullptr, allowance);
    if (!driver_->make_greedily()) {
      for (const Formation& formation : scope.mode->formations().complete()) {
        if (formation.within_band) driver_->make_all(formation);
      }
    }
    allowance.matches = driver_->matches_allowed();
    driver_->close();
  }
  band.forget_arrivals(allowance.matches == 0 ? most_tickets : band.arrivals());
}

void PoolWorker::match_across(AwakePool& awake) {
  const Mode& mode = *awake.scope.mode;
  const Formations& formations = mode.formations();
  open(awake.scope, awake.pool->memory.get(), without_caps(awake.scope));
  if (mode.rules().plugins.policy) {
    driver_->serve_oldest_first(formations.all(), {});
  } else if (mode.is_patient()) {
    // In a large mode, asking whether there is any match costs more than the few searches.
    const bool may_match = mode.is_large() || driver_->may_match();
    awake.has_held_back =
        may_match && driver_->make_those_worth_their_prices(from_ns(awake.pool->ticked_at_ns));
    awake.may_hold_a_match =
        mode.is_large() ? awake.has_held_back || driver_->may_match() : may_match;
  } else {
    // Asking whether any match is left sets aside those who have none. That pays before the first
    // shape, and before the many uneven ones.
    bool may_match = driver_->may_match();
    for (bool was_mirrored = false; const Formation& formation : formations.complete()) {
      if (std::exchange(was_mirrored, formation.within_band) && !formation.within_band)
        may_match = may_match && driver_->may_match();
      if (may_match) driver_->make_all(formation);
    }
    if (may_match && !formations.partial().empty()) {
      const Duration least_wait =
          std::ranges::min(formations.partial(), {}, &Formation::after).after;
      driver_->serve_oldest_first(formations.partial(), least_wait);
    }
  }
  awake.scope.doubts = driver_->view().doubts();
  driver_->close();
}

PoolRemainder PoolWorker::end_tick(const AwakePool& awake) {
  buckets::Pool& pool = *awake.pool;
  if (awake.is_cut_short) {
    pool.arrivals = 0;
    for (const buckets::Band& band : awake.scope.bands) pool.arrivals += band.arrivals();
    return {&pool, count_tickets(awake.scope.bands)};
  }
  pool.ticked_at_ns = to_ns(awake.scope.now);
  const std::optional<Time> next_timeout = expire(awake.scope);
  if (!next_timeout) return {.pool = &pool};

  Time alarm = *next_timeout;
  if (awake.is_stopped || awake.may_hold_a_match || (!awake.may_sleep && awake.scope.doubts == 0)) {
    pool.memory.reset();
    if (!awake.is_stopped) alarm = awake.scope.now + Duration{1};
  } else {
    if (!wake_scheduler_) wake_scheduler_ = std::make_unique<WakeScheduler>();
    alarm = std::min(alarm, wake_scheduler_->schedule(pool, awake.scope));
  }
  const buckets::RecordStore& records = *awake.scope.records;
  const bool has_borrowed = records.borrowed_lines() > 0 && !awake.is_listed;
  for (buckets::Band& band : awake.scope.bands) {
    band.for_each_queue([&](buckets::Queue& queue) {
      queue.forget_arrivals();
      if (has_borrowed)
        queue.for_each_slot([&](buckets::Slot& slot) { note_if_borrowed(slot, records); });
    });
  }
  return {&pool, count_tickets(awake.scope.bands), alarm};
}

PoolRemainder PoolWorker::tick_listed(AwakePool& awake, Allowance allowance) {
  buckets::Bands& bands = awake.pool->bands;
  awake.scope.bands = temporary_bands_.file(bands.listed());
  serve_overdue(awake, std::move(allowance));

  matches_ = &results_->later_matches;
  for (buckets::Band& band : awake.scope.bands) {
    if (band.arrivals() > 0 && band.pushes() >= awake.scope.mode->team_count() &&
        awake.may_match_within_bands())
      match_within(awake.scope.only(band), SIZE_MAX);
  }
  if (!awake.is_done) match_across(awake);
  matches_ = &results_->matches;

  const PoolRemainder left = end_tick(awake);
  bands.list(std::exchange(awake.scope.bands, {}));
  for (buckets::EntryToFile& each : bands.listed())
    note_if_borrowed(each.entry.slot, *awake.scope.records);
  return left;
}

void PoolWorker::note_if_borrowed(buckets::Slot& slot, const buckets::RecordStore& records) {
  if (records.is_borrowed(slot)) results_->borrowed.push_back(&slot);
}

std::optional<Time> PoolWorker::expire(const Scope& pool) {
  const auto timeout_of = [&](const buckets::Entry& entry) {
    return from_ns(entry.seniority.queued_at_ns) + pool.mode->rules().max_wait;
  };
  std::optional<Time> next_timeout;
  entries_.clear();
  const auto expire_in = [&](buckets::Queue& queue) {
    for (; !queue.empty() && timeout_of(queue.front()) <= pool.now; queue.pop(1))
      entries_.push_back(queue.front());
    if (!queue.empty())
      next_timeout = std::min(next_timeout.value_or(Time::max()), timeout_of(queue.front()));
  };
  for (buckets::Band& band : pool.bands) band.for_each_queue(expire_in);

  std::ranges::sort(entries_, {}, &buckets::Entry::seniority);
  for (const buckets::Entry& entry : entries_) results_->expired.push_back(entry.slot);
  return next_timeout;
}

void PoolWorker::note_fault(ModeId mode) {
  std::string reason = driver_ ? driver_->fault().take() : "";
  std::vector<Outcome::Fault>& faults = results_->faults;
  if (reason.empty() || (!faults.empty() && faults.back().mode == mode)) return;
  faults.push_back({mode, std::move(reason)});
}

}  // namespace muster::matching
