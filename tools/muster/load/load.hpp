#pragma once

#include <cstddef>
#include <string>

#include "remote/connect.hpp"

namespace muster::cli {

struct LoadArguments {
  Remote remote;
  std::optional<std::string> mode;
  bool as_json = false;

  std::size_t tickets = 0;
  std::size_t batch = 1000;
  double rate = 0;  ///< Tickets a second. 0 is as fast as they are taken.

  std::size_t players = 0;
  Duration time = std::chrono::seconds{30};
  bool auto_queue = true;
  bool auto_accept = true;
};

/// Both throw, after printing their figures, if the server failed them.
void load_tickets(const LoadArguments& arguments);
void load_players(const LoadArguments& arguments);

}  // namespace muster::cli
