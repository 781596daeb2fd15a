#include "matching/intake/screener.hpp"

namespace muster::matching {

void Screener::run(Time now, const std::function<void(Screening&)>& apply) {
  const auto screen = [this, now](std::span<Screening> round) {
    tasks_.for_each(round.size(), [&](std::size_t batch) { round[batch].run(store_, now); });
  };
  std::span<Screening> present = fill(rounds_[0]);
  screen(present);
  for (std::size_t number = 1; !present.empty(); ++number) {
    const std::span<Screening> next = fill(rounds_[number % 2]);
    if (!next.empty()) helper_.start([screen, next] { screen(next); });
    for (Screening& batch : present) apply(batch);
    helper_.wait();
    present = next;
  }
}

std::span<Screening> Screener::fill(Round& round) {
  std::size_t count = 0;
  while (count < round.size() && ingress_.take(round[count].batch(), Screening::most_commands))
    ++count;
  return std::span{round}.first(count);
}

}  // namespace muster::matching
