#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "remote/connect.hpp"

/// The commands with which support staff change what a server knows of one player.
namespace muster::cli {

struct BanArguments {
  Remote remote;
  std::string player;
  double seconds = 0;  ///< 0 lifts it.
};

struct ProfileArguments {
  Remote remote;
  std::string player;
  bool as_json = false;

  /// If given, the rest sets the player's standing in it.
  std::optional<std::string> mode;
  std::string role;
  std::optional<double> rating;
  std::optional<std::uint64_t> games;
  std::optional<std::int32_t> streak;
  std::optional<double> deviation;
};

struct EraseArguments {
  Remote remote;
  std::string player;
};

void ban(const BanArguments& arguments);
void show_or_set_profile(const ProfileArguments& arguments);
void erase_player(const EraseArguments& arguments);

}  // namespace muster::cli
