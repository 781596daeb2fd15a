#pragma once

#include <string>
#include <vector>

#include "traffic/traffic.hpp"

namespace muster::cli {

/// Composed, and without the `'` that keeps a spreadsheet from taking it for a formula.
[[nodiscard]] std::string attribute_value(const std::string& field);

/// A notice for each attribute that splits pools by two values which differ only in their case,
/// width or punctuation, such as "eu" and "EU".
[[nodiscard]] std::vector<std::string> lookalikes_in(const Traffic& traffic);

}  // namespace muster::cli
