#include "matching/tick/price_setter.hpp"

#include <algorithm>
#include <cmath>

namespace muster::matching {
namespace {

// Together about 16 MB.
constexpr std::size_t most_histories = 4096;
constexpr std::size_t most_ratings = 512;
constexpr std::size_t most_ratings_of_a_tick = 64;
/// With fewer, it goes by the mode's window.
constexpr std::size_t least_ratings = 24;

/// The rate is that of about the last so many target waits.
constexpr double targets_remembered = 64;
// One tick can add only this share to it, and a few matches. Or after a burst, as when a server
// comes back, tickets would long wait for players who are not coming.
constexpr double most_growth = 0.25;
constexpr double most_first_matches = 8;

/// The loop keeps prices within so many times of the first guess.
constexpr double most_correction = 100;
/// The share by which a price rises in one target wait.
constexpr double rise_per_target = 0.08;
// Those of a whole match, in units. It never waits for less than the first to be gained, and at the
// second takes any match, but can still tell a better one from a worse.
constexpr double least_price = 1.0 / 400;
constexpr double most_price = 4;

/// Each ticket moves the factor by this share of its error, once the first ones have moved it more.
constexpr double gain_of_a_ticket = 0.003;
/// Waits answer a change only later, so a faster loop would swing.
constexpr double most_gain_per_target = 0.4;
constexpr double most_step = 0.5;
/// After so many without a match being held, the waits are not of its making.
constexpr std::uint64_t most_tickets_without_holding = 200;

double target_of(const Mode& mode) {
  return seconds_in(mode.rules().target_wait.value());
}

/// The weight of what was so long ago, in a memory of so many target waits.
double weight_after(Duration time, double targets, const Mode& mode) {
  return std::exp(-seconds_in(time) / (targets * target_of(mode)));
}

double players_per_target(const Pace& pace, const Mode& mode) {
  const Duration known_time = pace.updated_at - pace.since + mode.rules().target_wait.value();
  return pace.recent_players / targets_remembered /
         (1 - weight_after(known_time, targets_remembered, mode));
}

Pace pace_at(Time now, Pace pace, const Mode& mode) {
  const Duration passed = now - std::exchange(pace.updated_at, now);
  pace.latest_players *= weight_after(passed, 1, mode);
  pace.recent_players *= weight_after(passed, targets_remembered, mode);
  // After a sudden fall, it starts afresh from the last target wait. Players come a match at a
  // time, so chance can hold back a few of those.
  const double most_of_late = pace.latest_players + 4 * static_cast<double>(mode.seats());
  if (players_per_target(pace, mode) <= 2 * most_of_late) return pace;
  return {now, now, most_of_late, pace.latest_players};
}

// Most of the players may be newcomers with one rating, so it is read off the wider ranges.
double unit_of(std::span<const Rating> sorted, double window) {
  const auto range_without = [&](std::size_t each_end) {
    return static_cast<double>(Points{sorted[sorted.size() - 1 - each_end]} - sorted[each_end]);
  };
  return std::max(
      {range_without(sorted.size() / 10) / 1.9, std::min(range_without(0) / 5, window), 1.0});
}

// A player's price is this times the distance in rating between those who arrive in one target
// wait. It errs on the high side, as a price that is too low shows only once its long waits end.
double first_factor_of(const Mode& mode) {
  return (mode.ping() ? 0.9 : 0.3) * std::sqrt(static_cast<double>(mode.seats()));
}

}  // namespace

Prices PriceSetter::prices_in(const buckets::Pool& pool, const Mode& mode, Time now) const {
  const double target = target_of(mode);
  const auto seats = static_cast<double>(mode.seats());
  const auto window = static_cast<double>(std::max<Points>(mode.window().after({}), 1));
  const auto known = histories_.find(pool.key);
  if (known == histories_.end() || known->second.sorted.size() < least_ratings) {
    return {{.unit = window,
             .at_first = least_price * window / seats,
             .per_second = window / seats / target},
            {}};
  }

  const auto& [pace, ratings, sorted] = known->second;
  const double unit = unit_of(sorted, window);
  const double distance = 2 / players_per_target(pace_at(now, pace, mode), mode);
  const auto learnt = modes_.find(Mode::id_of(pool));
  const double correction = learnt != modes_.end() ? std::exp(learnt->second.log_correction) : 1;
  const double wanted = first_factor_of(mode) * correction * distance;
  const double price = unit * std::clamp(wanted, least_price / seats, most_price / seats);
  return {{.unit = unit,
           .at_first = price,
           .per_second = rise_per_target * price / target,
           .is_lowest = wanted <= least_price / seats},
          sorted};
}

void PriceSetter::learn(const Outcome& outcome, std::span<const AwakePool> pools,
                        const TicketStore& store, Time now) {
  std::map<buckets::PoolId, Endings> by_pool;
  std::map<ModeId, Waited> by_mode;
  std::map<buckets::PoolId, Time> known_since;
  for (const AwakePool& awake : pools) {
    const auto known = histories_.find(awake.pool->key);
    known_since[awake.pool->id] =
        known == histories_.end() ? Time::min() : known->second.pace.since;
  }
  for (const std::span<const Slot>& slots : outcome.ended) {
    for (const Slot slot : slots) {
      const TicketRecord& ticket = store[slot];
      if (!store.mode_of(ticket).is_patient()) continue;
      Endings& endings = by_pool[ticket.pool];
      endings.ratings.push_back(ticket.rating);
      endings.players += ticket.party_size;
      if (&slots == &outcome.ended.back()) continue;  // It has timed out.
      // The wait of one that came before a sudden fall says nothing of the present prices.
      if (ticket.queued_at < known_since[ticket.pool]) continue;
      Waited& waited = by_mode[ticket.mode];
      ++waited.tickets;
      waited.total_s += seconds_in(now - ticket.queued_at);
    }
  }
  for (const AwakePool& awake : pools) {
    if (awake.has_held_back) by_mode[Mode::id_of(*awake.pool)].has_held_back = true;
    if (!by_pool.contains(awake.pool->id)) continue;
    if (!awake.scope.prices->level().is_lowest)
      by_mode[Mode::id_of(*awake.pool)].could_wait_longer = true;
    learn(awake, by_pool[awake.pool->id], store.journal());
  }
  for (const auto& [id, waited] : by_mode)
    learn(id, store.modes()[static_cast<std::size_t>(id)], waited, now, store.journal());
}

void PriceSetter::learn(const AwakePool& awake, const Endings& endings, const Journal& journal) {
  const Mode& mode = *awake.scope.mode;
  const Time now = awake.scope.now;
  const auto known = histories_.find(awake.pool->key);
  Pace pace = known != histories_.end() ? pace_at(now, known->second.pace, mode) : Pace{now, now};
  const double most =
      most_growth * pace.recent_players + most_first_matches * static_cast<double>(mode.seats());
  const double players = std::min(static_cast<double>(endings.players), most);
  pace.recent_players += players;
  pace.latest_players += players;

  std::vector<Rating> sample(std::min(endings.ratings.size(), most_ratings_of_a_tick));
  for (std::size_t at = 0; at < sample.size(); ++at)
    sample[at] = endings.ratings[(2 * at + 1) * endings.ratings.size() / (2 * sample.size())];
  const PoolLearnt learnt{awake.pool->key, pace, sample};
  restore(learnt);
  if (journal) journal(learnt);
}

void PriceSetter::learn(ModeId id, const Mode& mode, const Waited& waited, Time now,
                        const Journal& journal) {
  const auto known = modes_.find(id);
  ModeLearnt learnt = known != modes_.end() ? known->second : ModeLearnt{id, now};
  if (waited.tickets == 0 && learnt.tickets_since_holding == 0) return;
  learnt.tickets_since_holding =
      waited.has_held_back ? 0 : learnt.tickets_since_holding + waited.tickets;

  if (waited.tickets > 0) {
    const auto tickets = static_cast<double>(waited.tickets);
    const double error = waited.total_s / tickets / target_of(mode) - 1;
    const double targets =
        seconds_in(now - std::exchange(learnt.corrected_at, now)) / target_of(mode);
    const double of_a_ticket = gain_of_a_ticket + 1 / (static_cast<double>(learnt.tickets) + 20);
    const double step = error * std::min(tickets * of_a_ticket, most_gain_per_target * targets);
    const double most = std::log(most_correction);
    if (error < 0 ? waited.could_wait_longer
                  : learnt.tickets_since_holding <= most_tickets_without_holding)
      learnt.log_correction =
          std::clamp(learnt.log_correction + std::clamp(step, -most_step, most_step), -most, most);
    learnt.tickets += waited.tickets;
  }
  restore(learnt);
  if (journal) journal(learnt);
}

void PriceSetter::restore(const PoolLearnt& learnt) {
  if (histories_.size() >= most_histories && !histories_.contains(learnt.pool))
    forget_the_older_half();
  auto& [pace, ratings, sorted] = histories_[learnt.pool];
  pace = learnt.pace;
  for (const Rating rating : learnt.new_ratings) {
    if (ratings.size() == most_ratings) {
      sorted.erase(std::ranges::lower_bound(sorted, ratings.front()));
      ratings.erase(ratings.begin());
    }
    ratings.push_back(rating);
    sorted.insert(std::ranges::upper_bound(sorted, rating), rating);
  }
}

void PriceSetter::snapshot(const Journal& journal) const {
  for (const auto& [pool, history] : histories_)
    journal(PoolLearnt{pool, history.pace, history.ratings});
  for (const auto& [id, learnt] : modes_) journal(learnt);
}

void PriceSetter::forget_the_older_half() {
  std::vector<Time> times;
  times.reserve(histories_.size());
  for (const auto& [pool, history] : histories_) times.push_back(history.pace.updated_at);
  const auto median = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, median);
  std::erase_if(histories_,
                [&](const auto& entry) { return entry.second.pace.updated_at <= *median; });
}

}  // namespace muster::matching
