#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "muster/types.hpp"

namespace muster::cli {

/// Something that the host does during a simulation.
struct Action {
  enum class Verb : std::uint8_t { rules, open, pause, close, cap, explain };

  Time time{};
  Verb verb{};
  std::string subject{};  ///< A file, a mode, a data centre or a player.
  std::size_t cap = 0;
};

/// Reads the pairs of `--at SECONDS ACTION`, and puts them in time order. Throws InputError.
[[nodiscard]] std::vector<Action> parse_script(
    const std::vector<std::pair<std::string, std::string>>& arguments);

}  // namespace muster::cli
