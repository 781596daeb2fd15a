#include "matching/intake/screener.hpp"

namespace muster::matching {

void Screener::run(Time now, const std::function<void(Screening&)>& apply) {
  const auto screen = [this, now](std::span<Screening> round) {
    tasks_.for_each(round.size(), [&](std::size_t batch) { round[batch].run(store_, now); });
  };
  std::span<Screening> present = fill(rounds_[0]);
  screen(present);
  turn_to(present);
  for (std::size_t number = 1; !present.empty(); ++number) {
    const std::span<Screening> next = fill(rounds_[number % 2]);
    if (!next.empty()) helper_.start([screen, next] { screen(next); });
    for (Screening& batch : present) apply(batch);
    helper_.wait();
    turn_to(next);
    present = next;
  }
}

std::span<Screening> Screener::fill(Round& round) {
  std::size_t count = 0;
  while (count < round.size() && ingress_.take(round[count].batch(), Screening::most_commands))
    ++count;
  return std::span{round}.first(count);
}

void Screener::turn_to(std::span<Screening> next) {
  if (next.empty()) return store_.end_round();
  make_room(next);
  players_.clear();
  for (const Screening& batch : next) players_.push_back(batch.players());

  const auto look_ahead = [&] {
    tasks_.for_each(next.size(),
                    [&](std::size_t batch) { next[batch].find_pools(store_.pools()); });
    if (store_.has_borrowed()) store_.index_ahead(players_);
  };
  if (next.size() > 1) {
    tasks_.for_each(2, [&](std::size_t job) { job == 0 ? store_.end_round() : look_ahead(); });
  } else {
    store_.end_round();
    look_ahead();
  }
}

void Screener::make_room(std::span<Screening> round) {
  QueueCounts counts;
  for (Screening& batch : round) {
    counts.tickets += batch.placements().size();
    counts.players += batch.players().size();
  }
  store_.make_room(round.front().batch().stamps.front(), round.back().batch().stamps.back(),
                   counts);
}

}  // namespace muster::matching
