#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "muster/ratings.hpp"
#include "muster/wire/fields.hpp"

namespace muster::wire {

struct Figure {
  PlayerId player{};
  std::string name{};
  double value = 0;

  MUSTER_FIELDS(player, name, value);
};

/// A `GameResult`, as backends and game servers send it.
struct Result {
  GameResult::Kind kind{};
  std::uint32_t winner = 0;
  std::vector<std::uint32_t> places{};
  std::vector<Figure> figures{};

  MUSTER_FIELDS(kind, winner, places, figures);
};

}  // namespace muster::wire
