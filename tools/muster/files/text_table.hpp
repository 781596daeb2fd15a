#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace muster::cli {

using TableRow = std::vector<std::string>;

/// Lines with the cells made `printable` and aligned. The first row has the headings, and a column
/// with nothing below its heading is left out. `sides` has "l" or "r" for each column, and its last
/// holds for any further ones.
[[nodiscard]] std::string text_table(std::vector<TableRow> rows, std::string_view sides,
                                     std::string_view indent = {});

}  // namespace muster::cli
