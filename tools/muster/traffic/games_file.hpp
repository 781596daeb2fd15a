#pragma once

#include <string>
#include <vector>

#include "muster/types.hpp"
#include "traffic/table.hpp"

namespace muster::cli {

/// The results of past games, in the order of their times.
struct PastGames {
  struct Team {
    std::vector<std::size_t> players{};  ///< Among `player_names`.
    double place = 0;
  };
  struct Game {
    Duration time{};  ///< Since the first.
    std::vector<Team> teams{};
  };

  std::vector<Game> games{};
  std::vector<std::string> player_names{};
  std::vector<std::string> notices{};  ///< For the user, and safe to print.
};

/// Reads the file that docs/ratings.md describes. Throws InputError.
[[nodiscard]] PastGames read_games_file(const std::string& path, const ColumnNames& renamed);

}  // namespace muster::cli
