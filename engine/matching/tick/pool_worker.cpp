#include "matching/tick/pool_worker.hpp"

namespace muster::matching {

void PoolWorker::serve_overdue(const Scope& pool, Allowance allowance) {
  if (allowance.is_spent()) return;
  const Mode& mode = *pool.mode;
  const Duration least_wait = allowance.binds ? Duration{} : mode.rules().priority_after;
  if (pool.has_keyed())
    return drafts_.serve(pool, mode.formations(), least_wait, allowance, overdue.drafted);

  const auto add_bots = [this](const Scope& nearby, buckets::Seniority ticket) {
    return drafts_.serve_partly(nearby, ticket, overdue.drafted);
  };
  overdue_.run(pool, {least_wait, allowance, add_bots}, overdue.counted);
  if (mode.partial_formations().empty()) return;
  drafts_.serve(pool, mode.partial_formations(), least_wait, allowance, overdue.drafted);
}

void PoolWorker::match_within(const Scope& band) {
  if (band.has_keyed()) return drafts_.match_within(band, within_bands.drafted);
  within_band_.run(band, within_bands.counted);
}

bool PoolWorker::match_across(const Scope& pool) {
  bool is_in_doubt = pool.has_keyed() && drafts_.match_across(pool, across_bands.drafted);
  // Even after a draft, so that no match among the plain tickets is left.
  across_bands_.run(pool, across_bands.counted);
  if (!pool.mode->partial_formations().empty()) {
    is_in_doubt = drafts_.match_partly(pool, across_bands.drafted) || is_in_doubt;
  }
  return is_in_doubt;
}

Outcome::Remainder PoolWorker::schedule_wake(buckets::Pool& pool, const Scope& scope,
                                             bool is_stopped, bool is_in_doubt) {
  const std::size_t expired_before = expired.size();
  const std::optional<Time> next_timeout = wake_scheduler_.expire(scope, expired);
  if (!next_timeout) return {.pool = &pool};

  const QueueCounts left = scope.total();
  const bool has_matched = left.tickets + (expired.size() - expired_before) < pool.tickets;
  if (pool.changed || has_matched) pool.notes.stirred_ns = to_ns(scope.now);
  pool.notes.searched_ns = to_ns(scope.now);
  if (is_stopped) return {&pool, left, *next_timeout};
  return {&pool, left,
          wake_scheduler_.alarm(scope, *next_timeout, {pool.changed, is_in_doubt}, drafts_)};
}

void PoolWorker::note_fault(ModeId mode) {
  std::string reason = drafts_.fault().take();
  if (reason.empty() || (!faults.empty() && faults.back().mode == mode)) return;
  faults.push_back({mode, std::move(reason)});
}

}  // namespace muster::matching
