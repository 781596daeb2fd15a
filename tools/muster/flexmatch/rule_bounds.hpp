#pragma once

#include <vector>

#include "flexmatch/rule_set.hpp"

namespace muster::cli::flexmatch {

/// The bounds that together say what a hard rule says, unless that is a compound. They have no
/// names. Throws InputError, which names the rule, if there are none that say it exactly.
[[nodiscard]] std::vector<Bound> bounds_of(const Object& rule, RuleSet& rule_set);

}  // namespace muster::cli::flexmatch
