#pragma once

#include <chrono>
#include <cstdint>

#include "muster/types.hpp"

namespace muster::net {

[[nodiscard]] inline Time steady_now() {
  return std::chrono::steady_clock::now();
}

[[nodiscard]] inline double seconds_of(Duration time) {
  return std::chrono::duration<double>{time}.count();
}

/// The time since 1970, which other machines can compare with theirs.
template <class Unit>
[[nodiscard]] std::uint64_t wall_clock() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(std::chrono::duration_cast<Unit>(since_1970).count());
}

[[nodiscard]] inline std::uint64_t wall_ms() {
  return wall_clock<std::chrono::milliseconds>();
}

[[nodiscard]] inline std::uint64_t wall_us() {
  return wall_clock<std::chrono::microseconds>();
}

}  // namespace muster::net
