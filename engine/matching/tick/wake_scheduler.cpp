#include "matching/tick/wake_scheduler.hpp"

#include <algorithm>
#include <functional>
#include <optional>

namespace muster::matching {
namespace {

using Recheck = buckets::SearchMemory::Recheck;

// How many times larger than the arrivals the scarce side must be, to begin remembering and to go
// on.
constexpr std::size_t ratio_to_begin = 32;
constexpr std::size_t ratio_to_go_on = 4;

/// Each look ahead is a quarter as far as the last, down to this.
constexpr std::chrono::milliseconds least_look_ahead{250};

// With fewer, a search that is in doubt is simply made again in the next tick.
constexpr std::size_t least_doubts_to_back_off = 64;
constexpr std::size_t least_tickets_to_back_off_plugins = 1024;

/// For all of a pool's looks ahead. The seeds that are left back off.
constexpr std::size_t most_look_ahead_steps_over_bounds = 8192;

constexpr std::int64_t undecided = std::numeric_limits<std::int64_t>::min();

}  // namespace

void WakeScheduler::wake(buckets::Pool& pool, const Scope& scope) {
  if (!pool.memory) return;
  buckets::SearchMemory& memory = *pool.memory;
  if (to_ns(scope.now) >= memory.expires_ns || (scope.open_datacenters & ~memory.conditions) != 0)
    return pool.memory.reset();
  while (!memory.later.empty() && memory.later.front().due_ns <= to_ns(scope.now)) {
    std::ranges::pop_heap(memory.later, std::greater{}, &Recheck::due_ns);
    memory.due.push_back(memory.later.back());
    memory.later.pop_back();
  }
}

bool WakeScheduler::may_sleep(const buckets::Pool& pool, const Mode& mode, Seeds& seeds) {
  return pool.memory || mode.has_bounds() || mode.has_plugins() ||
         seeds.scarce_side() <= 2 * mode.team_count() ||
         seeds.arrivals() * ratio_to_begin <= seeds.scarce_side();
}

Time WakeScheduler::schedule(buckets::Pool& pool, const Scope& scope) {
  const Mode& mode = *scope.mode;
  const bool backs_off = scope.doubts >= (mode.has_bounds() ? 1 : least_doubts_to_back_off);
  const Time next_tick = scope.now + Duration{1};
  look_at(scope, pool.memory.get());
  const bool is_hopeless = seeds_.scarce_side() == 0;
  if (!is_hopeless && !is_worth_remembering(pool, backs_off)) {
    pool.memory.reset();
    return next_tick;
  }
  const bool starts_afresh = seeds_.are_scarce_side();
  const Time expiry = starts_afresh ? next_opening() : from_ns(pool.memory->expires_ns);
  if (is_hopeless) {
    pool.memory.reset();
    return expiry;
  }

  rechecks_.clear();
  seeds_.for_each([this](const ViewTicket& seed) {
    rechecks_.push_back({undecided, seed.seniority.id, seed.slot});
    return true;
  });
  undecided_ = rechecks_.size();
  // A plug-in's answers can change with the wait in any way.
  if (mode.has_plugins() || (backs_off && !mode.has_bounds())) {
    seeds_.start_round(true);
    decide([&](ViewTicket& seed) -> std::optional<Time> {
      if (!mode.has_plugins() && (seeds_.has_match(seed, search_) || seed.gave_up == 0))
        return std::nullopt;
      return retry_time(seed, scope.now);
    });
  }
  look_ahead(
      scope, pool.memory.get(),
      std::min(mode.rules().max_wait, std::min(expiry, scope.now + limits::duration) - next_tick));
  view_.finish();

  if (starts_afresh) pool.memory = std::make_unique<buckets::SearchMemory>();
  buckets::SearchMemory& memory = *pool.memory;
  memory.pool = pool.id;
  memory.expires_ns = to_ns(expiry);
  memory.conditions = scope.open_datacenters;
  memory.due.clear();
  for (Recheck& recheck : rechecks_) {
    recheck.due_ns = std::max(recheck.due_ns, to_ns(next_tick));
    memory.later.push_back(recheck);
    std::ranges::push_heap(memory.later, std::greater{}, &Recheck::due_ns);
  }
  const Time alarm =
      memory.later.empty() ? expiry : std::min(expiry, from_ns(memory.later.front().due_ns));
  // Tickets that have left are dropped as they fall due, or else here.
  if (memory.later.size() > 4 * pool.tickets) pool.memory.reset();
  return alarm;
}

void WakeScheduler::look_ahead(const Scope& scope, const buckets::SearchMemory* memory,
                               Duration ahead) {
  const bool has_budget = view_.may_miss_over_bounds();
  std::size_t steps = 0;
  for (; undecided_ > 0 && ahead >= least_look_ahead; ahead /= 4) {
    look_at(scope.at(scope.now + ahead), memory);
    seeds_.start_round();
    decide([&](ViewTicket& seed) -> std::optional<Time> {
      if (has_budget && steps + seeds_.steps() > most_look_ahead_steps_over_bounds)
        return retry_time(seed, scope.now);
      if (seeds_.has_match(seed, search_) || seed.gave_up != 0) return std::nullopt;
      return scope.now + ahead + Duration{1};
    });
    steps += seeds_.steps();
  }
}

bool WakeScheduler::is_worth_remembering(const buckets::Pool& pool, bool backs_off) {
  const Mode& mode = view_.mode();
  if (mode.has_plugins()) {
    return view_.tickets() >= least_tickets_to_back_off_plugins &&
           !(mode.rules().plugins.policy && pool.changed);
  }
  return (backs_off && (!mode.is_large() || mode.has_bounds())) ||
         seeds_.arrivals() * (pool.memory || mode.has_bounds() ? ratio_to_go_on : ratio_to_begin) <=
             seeds_.scarce_side();
}

// When the next ticket will have waited long enough for a partial match, and so joins the scarce
// side.
Time WakeScheduler::next_opening() {
  Time opening = Time::max();
  if (Seeds::has_lasting_seeds(view_.mode())) return opening;
  for (const Formation& formation : view_.mode().formations().partial()) {
    if (!view_.supply().may_fill(formation)) continue;
    const auto is_old = [&](const buckets::Entry& entry) {
      return view_.wait_of(entry) >= formation.after;
    };
    view_.for_each_queue([&](const QueueView& queue) {
      const auto next = std::ranges::partition_point(queue.entries, is_old);
      if (next != queue.entries.end())
        opening = std::min(opening, from_ns(next->seniority.queued_at_ns) + formation.after);
    });
  }
  return opening;
}

// Before the next opening, the seeds are the same at any time, and come in the same order.
void WakeScheduler::look_at(const Scope& scope, const buckets::SearchMemory* memory) {
  view_.load(scope);
  seeds_.bind(view_, memory);
  seeds_.start(scope.mode->formations().all());
}

template <class Decide>
void WakeScheduler::decide(const Decide& due_time_of) {
  auto recheck = rechecks_.begin();
  seeds_.for_each([&](ViewTicket& seed) {
    assert(recheck != rechecks_.end() && recheck->slot == seed.slot);
    if (recheck->due_ns == undecided) {
      const std::optional<Time> due = due_time_of(seed);
      recheck->due_ns = due ? to_ns(*due) : undecided;
      undecided_ -= due ? 1U : 0U;
    }
    ++recheck;
    return undecided_ > 0;
  });
}

// After a quarter to all of its wait so far, so that a crowd does not fall due in one tick. A
// plug-in's searches grow with the wait, so they are three times as far apart.
Time WakeScheduler::retry_time(const ViewTicket& seed, Time now) const {
  const Duration wait = now - from_ns(seed.seniority.queued_at_ns);
  constexpr std::int64_t parts = 64;
  const std::int64_t share = parts / 4 + buckets::hash_key(seed.seniority.id) % (3 * parts / 4);
  Duration delay =
      std::clamp<Duration>(wait, std::chrono::seconds{4}, limits::duration) / parts * share;
  if (view_.mode().has_plugins()) delay *= 3;
  const Duration recent_time = view_.mode().avoid_lists().recent_time();
  if (seed.record->has_avoid_lists && wait < recent_time)
    delay = std::min(delay, recent_time - wait);
  return now + delay;
}

}  // namespace muster::matching
