#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::cli {

/// Some whole lines of a file. It views the path and the text.
struct Csv {
  std::string_view path;
  std::string_view text;
  std::size_t first_line = 1;
  char separator = ',';
};

/// `line` is where the row starts. Fields lose the spaces around them unless they are quoted.
using RowVisitor = std::function<void(std::size_t line, std::span<const std::string> fields)>;

/// Visits each row that has a non-empty field. Throws InputError for a misplaced quote, or a row of
/// over 1,024 fields or 1 MiB.
void for_each_csv_row(const Csv& csv, const RowVisitor& visit);

/// Removes a line from `text` and returns it, with its ending: LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

}  // namespace muster::cli
