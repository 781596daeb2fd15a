#pragma once

#include <string>

#include "server/observe/dashboard/recent_activity.hpp"
#include "server/service/state.hpp"

namespace muster::net {

/// All that dashboard.js draws, as JSON. `now` is on the clock of `activity`.
[[nodiscard]] std::string overview_of(State& state, const RecentActivity& activity, Time now);

}  // namespace muster::net
