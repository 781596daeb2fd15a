#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "files/csv.hpp"
#include "files/text_file.hpp"

namespace muster::cli {

/// The table in a file, which may have a title above it.
struct Table {
  std::vector<std::string> header;
  std::size_t header_line = 0;
  Csv rows;  ///< All that is below the header.
  bool has_title = false;
};

/// The columns that a file must have, each by all its names. The last holds numbers.
using RequiredColumns = std::vector<std::vector<std::string_view>>;

/// From `--column`: the column `name` is the one that the file calls `header`.
struct RenamedColumn {
  std::string name;
  std::string header;
};
using ColumnNames = std::vector<RenamedColumn>;

/// Each is NAME=HEADER. Throws InputError.
[[nodiscard]] ColumnNames parse_column_names(const std::vector<std::string>& pairs);

/// The header is the first of the top 100 lines that names the required columns, when it is split
/// at commas, semicolons or tabs. Throws InputError if there is none, or if a player stands above.
[[nodiscard]] Table find_table(const TextFile& file, const RequiredColumns& required,
                               const ColumnNames& renamed);

}  // namespace muster::cli
