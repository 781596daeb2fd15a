#pragma once

#include "muster/matchmaker.hpp"

namespace muster::test {

/// A random mode, for a RapidCheck property. Any of its rules may be in use.
[[nodiscard]] ModeRules any_mix_of_rules();

/// What its plug-in, if it has one, goes by: an arbitrary and one-sided dislike.
[[nodiscard]] bool gets_on_with(TicketId ours, TicketId theirs);

}  // namespace muster::test
