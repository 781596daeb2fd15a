#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "muster/rules.hpp"

namespace muster::cli {

inline constexpr std::size_t most_compared_runs = 32;

/// One key of the rules, and the values to try for it.
struct Sweep {
  std::string key;
  std::vector<std::string> values;

  /// A mode's key changes every mode, unless it is written as modes.NAME.KEY. Throws InputError if
  /// the rules cannot have that value.
  [[nodiscard]] Rules apply(const std::string& value, const Rules& rules) const;
};

/// From KEY=A,B,C or KEY=FIRST:LAST:STEP. Throws InputError otherwise.
[[nodiscard]] Sweep parse_sweep(const std::string& text);

}  // namespace muster::cli
