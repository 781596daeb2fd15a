#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "muster/ticket.hpp"
#include "muster/types.hpp"
#include "traffic/vocabulary.hpp"

namespace muster::cli {

/// What most players of most simulations do without.
struct Extras {
  struct Value {
    std::string name;
    std::string text;
  };

  std::vector<RoleId> roles{};
  std::string unknown_role{};
  std::vector<Ping> pings{};
  std::vector<PlayerId> recent{};
  std::vector<PlayerId> blocked{};
  std::vector<Value> attributes{};
  int streak = 0;
  std::optional<Duration> leave{};  ///< How long after their match is found they leave it.
};

struct Person {
  PlayerId id{};
  double rating = 0;
  std::size_t extras = 0;  ///< In `Traffic::extras`.
};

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
  bool no_fill = false;
};

/// From `time` on, a waiting ticket is `version`. That has the same players in the same order.
struct TicketChange {
  Time time{};
  std::size_t arrival = 0;
  Arrival version{};
};

/// What a simulation plays, from a file or made up.
struct Traffic {
  Vocabulary vocabulary;
  std::vector<Arrival> arrivals{};  ///< In time order.
  std::vector<TicketChange> changes{};
  std::vector<Person> players{};
  std::vector<Extras> extras{1};            ///< The first is empty.
  std::vector<std::string> player_names{};  ///< By PlayerId.
  /// The modes of the vocabulary, and then any others that tickets ask for.
  std::vector<std::string> mode_names{};
  /// Each has a value for every one of a mode's `ticket_attributes`.
  std::vector<std::vector<std::string>> attribute_values{};

  [[nodiscard]] std::span<const Person> players_of(const Arrival& arrival) const {
    return std::span{players}.subspan(arrival.first_player, arrival.party_size);
  }
};

}  // namespace muster::cli
