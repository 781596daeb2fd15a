#pragma once

#include <cstdint>

#include "simulation/tally.hpp"

namespace muster::simulation {

/// Plays one seed, and ends this process: with 0 if all was well.
[[noreturn]] void play_seed(std::uint64_t seed, bool is_verbose, Tally& tally);

}  // namespace muster::simulation
