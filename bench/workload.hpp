#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "muster/matchmaker.hpp"

namespace muster::bench {

struct Workload {
  std::string name;
  int team_size = 1;
  int team_count = 2;
  std::vector<double> party_weights;  ///< For parties of 1, 2, 3 ...

  [[nodiscard]] Rules rules() const {
    return {.modes = {{.name = name, .team_size = team_size, .team_count = team_count}}};
  }
};

[[nodiscard]] Workload duel();
[[nodiscard]] Workload squads();
[[nodiscard]] Workload royale();

/// Tickets with whole ratings from a normal distribution (1500, 300), cut to 100..3500. A party's
/// first player has that rating, and the others are up to 80 below. Player ids are random.
class Population {
 public:
  Population(const Workload& workload, std::size_t tickets, std::uint64_t seed = 1);

  [[nodiscard]] std::size_t tickets() const { return first_players_.size() - 1; }
  [[nodiscard]] std::size_t players() const { return players_.size(); }
  [[nodiscard]] std::span<const Player> party(std::size_t ticket) const {
    return std::span{players_}.subspan(first_players_[ticket],
                                       first_players_[ticket + 1] - first_players_[ticket]);
  }

  /// Options with which a matchmaker takes `tickets` of these between two ticks.
  [[nodiscard]] Options options(std::size_t tickets, std::size_t threads) const;

  /// Enqueues `count` tickets from `first` on, each with its number as its trace id. False if one
  /// is refused.
  [[nodiscard]] bool submit(Matchmaker& matchmaker, std::size_t first, std::size_t count) const;

 private:
  std::vector<Player> players_;
  std::vector<std::uint32_t> first_players_;
};

}  // namespace muster::bench
