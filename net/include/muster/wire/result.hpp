#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "muster/ratings.hpp"

namespace muster::wire {

struct Figure {
  PlayerId player{};
  std::string name{};
  double value = 0;

  static auto fields(auto& self) { return std::tie(self.player, self.name, self.value); }
};

/// A `GameResult`, as backends and game servers send it.
struct Result {
  GameResult::Kind kind{};
  std::uint32_t winner = 0;
  std::vector<std::uint32_t> places{};
  std::vector<Figure> figures{};

  static auto fields(auto& self) {
    return std::tie(self.kind, self.winner, self.places, self.figures);
  }
};

}  // namespace muster::wire
