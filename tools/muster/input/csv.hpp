#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "input/text_file.hpp"

namespace muster::cli {

/// `line` is where the row starts. Fields lose the spaces around them unless they are quoted.
using RowVisitor = std::function<void(std::size_t line, std::span<const std::string> fields)>;

/// Visits each row that has a non-empty field. The separator is the first comma, semicolon or tab
/// of the file. Throws InputError for a misplaced quote, or a row of over 1,024 fields.
void for_each_csv_row(const TextFile& file, const RowVisitor& visit);

}  // namespace muster::cli
