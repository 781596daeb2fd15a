#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "muster/ticket.hpp"
#include "muster/types.hpp"

namespace muster::cli {

/// One ticket of a simulation.
struct Arrival {
  Time time{};
  std::optional<Time> cancel{};
  std::size_t mode = 0;        ///< In `Traffic::mode_names`.
  std::size_t attributes = 0;  ///< In `Traffic::attribute_values`.
  std::size_t first_player = 0;
  std::size_t party_size = 0;
  bool ranked = true;
  bool ignore_window = false;
};

/// What a simulation plays, from a file or made up.
struct Traffic {
  std::vector<Arrival> arrivals;  ///< In time order.
  std::vector<Player> players;
  std::vector<std::string> player_names;  ///< By PlayerId.
  /// The modes of the rules, in their order, and then any others that tickets ask for.
  std::vector<std::string> mode_names;
  /// Each has a value for every name in a mode's `same`.
  std::vector<std::vector<std::string>> attribute_values;

  [[nodiscard]] std::span<const Player> players_of(const Arrival& arrival) const {
    return std::span{players}.subspan(arrival.first_player, arrival.party_size);
  }
};

}  // namespace muster::cli
