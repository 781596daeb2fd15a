#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "remote/connect.hpp"

namespace muster::cli {

struct MatchArguments {
  Remote remote;
  std::optional<std::uint64_t> id;
  std::optional<std::string> player;
  std::size_t last = 3;  ///< Of the player's matches.
  bool as_json = false;
};

/// `muster match`.
void show_matches(const MatchArguments& arguments);

}  // namespace muster::cli
