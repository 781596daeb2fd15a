#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "traffic/traffic.hpp"

namespace muster::cli {

inline constexpr std::size_t most_made_up_tickets = 10'000'000;

/// Names, each with its weight. The weights are not negative, and one is above 0.
struct Mix {
  std::vector<std::string> names{};
  std::vector<double> weights{};
};

/// What made-up traffic is to be like. docs/simulate.md describes each field, under `generate`.
struct Recipe {
  struct Ratings {
    enum class Kind : std::uint8_t { normal, uniform };
    Kind kind = Kind::normal;
    double first = 1500;  ///< The mean, or the lowest.
    double second = 300;  ///< The standard deviation, or the highest.
  };

  /// That of `--sample`: it takes ten minutes, some give up, and each attribute has a rare value.
  [[nodiscard]] static Recipe sample(std::size_t tickets);

  // It ends with whichever comes first.
  std::size_t tickets = most_made_up_tickets;
  Duration time = Duration::max();
  double tickets_per_second = 1;
  Ratings ratings{};
  std::vector<double> party_sizes{70, 17, 7, 3, 3};  ///< Weights, from solos up.
  Mix modes{};                                       ///< If empty, all alike.
  Mix roles{};                                       ///< If empty, as the teams need them.
  std::map<std::string, Mix> attributes{};
  Mix other_attributes{{""}, {1}};
  double cancelling_share = 0;
  std::uint64_t seed = 1;
};

/// The same for the same arguments. Throws InputError if the recipe names what the rules lack.
[[nodiscard]] Traffic make_up_traffic(Vocabulary vocabulary, const Recipe& recipe);

}  // namespace muster::cli
