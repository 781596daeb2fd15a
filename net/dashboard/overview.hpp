#pragma once

#include <string>

#include "dashboard/vitals.hpp"
#include "service/state.hpp"

namespace muster::net {

/// All that dashboard.js draws, as JSON. `now` is on the clock of `vitals`.
[[nodiscard]] std::string overview_of(State& state, const Vitals& vitals, Time now);

}  // namespace muster::net
