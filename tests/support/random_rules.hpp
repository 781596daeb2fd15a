#pragma once

#include "muster/matchmaker.hpp"

namespace muster::test {

/// A random mode, for a RapidCheck property. Any of its rules may be in use.
[[nodiscard]] ModeRules any_mix_of_rules();

/// What its plug-in, if it has one, goes by: an arbitrary and one-sided dislike.
[[nodiscard]] bool gets_on_with(TicketId ours, TicketId theirs);

/// Adds limits that relax in steps, limits on team sizes, and ways to read a party's values.
void add_any_limits(ModeRules& rules);
/// Adds bounds, demands, preferences and team rules, and lets limits follow the match's waits.
void add_any_bounds(ModeRules& rules);

}  // namespace muster::test
