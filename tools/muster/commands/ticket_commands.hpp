#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "remote/connect.hpp"

namespace muster::cli {

/// Of the commands that are about one player.
struct PlayerArguments {
  Remote remote;
  std::string player;

  std::string mode;
  std::optional<double> rating;
  std::vector<std::string> roles;
  std::vector<std::string> attributes;
  std::vector<std::string> pings;
  bool is_casual = false;

  std::uint64_t ticket = 0;
};

void enqueue(const PlayerArguments& arguments);
void cancel(const PlayerArguments& arguments);
void explain(const PlayerArguments& arguments);

}  // namespace muster::cli
