#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "muster/rules.hpp"

namespace muster::cli {

/// A position in a row, or nothing if the file has no such column.
using Column = std::optional<std::size_t>;

/// Where a ticket file keeps what. Names match in any case.
struct Columns {
  /// Throws InputError if a required column is missing, or a name stands twice.
  Columns(std::span<const std::string> header, const Rules& rules, std::string_view file,
          std::size_t line);

  std::size_t count = 0;
  Column player, rating, time, mode, party, cancel, ranked, ignore_window, recent, block;
  /// For each mode, the columns of its `same`.
  std::vector<std::vector<Column>> same;
  /// The names of the columns that nothing reads.
  std::vector<std::string> unused;
  /// The attributes that the rules name, but that have no column.
  std::vector<std::string> missing;
};

}  // namespace muster::cli
