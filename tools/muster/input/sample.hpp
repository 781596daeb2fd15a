#pragma once

#include <cstddef>

#include "input/traffic.hpp"

namespace muster::cli {

/// A made-up population for any rules, the same on every run: `tickets` arrive over ten minutes,
/// spread over the modes, with ratings around 1500. Some come in parties, and some give up.
[[nodiscard]] Traffic sample_traffic(Vocabulary vocabulary, std::size_t tickets);

}  // namespace muster::cli
