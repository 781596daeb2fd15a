#pragma once

#include <chrono>
#include <cstdint>

#include "muster/types.hpp"

namespace muster::net {

[[nodiscard]] Time steady_now();
/// The time since 1970, which other machines can compare with theirs. It can step either way.
[[nodiscard]] std::uint64_t wall_us();
void sleep_for(Duration time);

[[nodiscard]] inline std::uint64_t wall_ms() {
  return wall_us() / 1000;
}

}  // namespace muster::net
