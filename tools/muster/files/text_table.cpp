#include "files/text_table.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <utf8.h>

#include "files/input_error.hpp"

namespace muster::cli {
namespace {

std::size_t width_of(const std::string& cell) {
  return static_cast<std::size_t>(utf8::unchecked::distance(cell.begin(), cell.end()));
}

}  // namespace

std::string text_table(std::vector<TableRow> rows, std::string_view sides,
                       std::string_view indent) {
  std::vector<std::size_t> widths(rows.front().size());
  for (TableRow& row : rows) {
    row.resize(widths.size());
    for (std::size_t at = 0; at < row.size(); ++at) {
      row[at] = printable(row[at]);
      if (&row != &rows.front() && !row[at].empty())
        widths[at] = std::max({widths[at], width_of(row[at]), width_of(rows.front()[at])});
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    text += indent;
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (widths[at] == 0) continue;
      const std::string padding(widths[at] - width_of(row[at]), ' ');
      const bool is_left = sides[std::min(at, sides.size() - 1)] == 'l';
      text += (is_left ? row[at] + padding : padding + row[at]) + "  ";
    }
    absl::StripTrailingAsciiWhitespace(&text);
    text += '\n';
  }
  return text;
}

}  // namespace muster::cli
