#pragma once

#include <functional>
#include <string>
#include <vector>

#include "simulation/world.hpp"

namespace muster::simulation {

/// What goes wrong beneath the product, each until its time.
struct Faults {
  Time lossy_until{};  ///< Datagrams are lost, repeated and late.
  Time nats_down_until{};
  Time nats_flaky_until{};  ///< Reads find nothing, and calls fail before or after their effect.
};

inline Faults faults;

/// What a process that a server spawns runs. It gets its variables, as NAME=VALUE.
inline std::function<void(const std::vector<std::string>&)> spawned_program;

/// Breaks every TCP connection.
void reset_connections();

}  // namespace muster::simulation
