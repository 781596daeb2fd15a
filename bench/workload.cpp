#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace muster::bench {

Workload duel() {
  return {"duel", 1, 2, {1}};
}

Workload squads() {
  return {"squads", 5, 2, {55, 22, 10, 5, 8}};
}

Workload royale() {
  return {"royale", 4, 25, {55, 22, 10, 5}};
}

Population::Population(const Workload& workload, std::size_t tickets, std::uint64_t seed) {
  std::mt19937_64 random{seed};
  std::normal_distribution<double> rating{1500, 300};
  std::discrete_distribution<std::size_t> others{workload.party_weights.begin(),
                                                 workload.party_weights.end()};
  std::uniform_int_distribution<int> below{0, 80};

  first_players_.push_back(0);
  for (std::size_t ticket = 0; ticket < tickets; ++ticket) {
    const double best = std::clamp(std::round(rating(random)), 100.0, 3500.0);
    players_.push_back({PlayerId{random()}, best});
    for (std::size_t seat = others(random); seat > 0; --seat) {
      players_.push_back({PlayerId{random()}, best - below(random)});
    }
    first_players_.push_back(static_cast<std::uint32_t>(players_.size()));
  }
}

Options Population::options(std::size_t tickets, std::size_t threads) const {
  std::size_t bytes = 0;
  for (std::size_t ticket = 0; ticket < tickets; ++ticket) {
    bytes += party(ticket).size() == 1 ? 64U : 128U;
  }
  return {.threads = threads,
          .queue_bytes = bytes + bytes / 15 + (std::size_t{64} << 10U),
          .submitting_threads = 1,
          .expected_players = first_players_[tickets]};
}

bool Population::submit(Matchmaker& matchmaker, std::size_t first, std::size_t count) const {
  for (std::size_t ticket = first; ticket < first + count; ++ticket) {
    if (!matchmaker.enqueue({.players = party(ticket), .trace = TraceId{ticket}})) return false;
  }
  return true;
}

}  // namespace muster::bench
