#include "input/table.hpp"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "input/columns.hpp"
#include "input/input_error.hpp"
#include "input/numbers.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_lines_to_the_header = 100;

bool is_player(const std::string& name) {
  return column_name(name) == "player";
}

bool is_rating(const std::string& name) {
  return std::ranges::count(rating_names, column_name(name)) > 0;
}

std::size_t required_columns_in(const Table& table) {
  return (std::ranges::any_of(table.header, is_player) ? 1U : 0U) +
         (std::ranges::any_of(table.header, is_rating) ? 1U : 0U);
}

/// Empty if it cannot be split: a title need not be a row.
std::vector<std::string> fields_of(const Csv& line) {
  std::vector<std::string> fields;
  try {
    for_each_csv_row(line, [&](std::size_t /*line*/, std::span<const std::string> row) {
      fields.assign(row.begin(), row.end());
    });
  } catch (const InputError&) {
    fields.clear();
  }
  return fields;
}

// Sorting a sheet can move the header down among the rows.
void check_title(const TextFile& file, const Table& table) {
  const auto rating = static_cast<std::size_t>(std::ranges::find_if(table.header, is_rating) -
                                               table.header.begin());
  std::string_view text = file.text;
  for (std::size_t line = 1; line < table.header_line; ++line) {
    const std::vector fields = fields_of({file.path, take_line(text), line, table.rows.separator});
    if (fields.size() == table.header.size() && read_number(fields[rating]).is_number()) {
      throw InputError{file.path, line,
                       fmt::format("this looks like a player, but the header is below, on line {}",
                                   table.header_line)};
    }
  }
}

[[noreturn]] void fail_for_lack_of_header(const TextFile& file, const std::optional<Table>& best) {
  if (!best || required_columns_in(*best) == 0) {
    // A first line that cannot be split at all has a better message.
    std::string_view text = file.text;
    for_each_csv_row({file.path, take_line(text)}, [](std::size_t /*line*/, auto /*fields*/) {});
  }
  if (!best)
    throw InputError{file.path, 1,
                     R"(the file is empty: it needs a header such as "player,rating")"};
  throw InputError{file.path, best->header_line,
                   fmt::format(R"(the header has no "{}" column: it reads {})",
                               std::ranges::any_of(best->header, is_player) ? "rating" : "player",
                               in_quotes(absl::StrJoin(best->header, ",")))};
}

}  // namespace

Table find_table(const TextFile& file) {
  std::optional<Table> best;
  std::string_view text = file.text;
  for (std::size_t line = 1; line <= most_lines_to_the_header && !text.empty(); ++line) {
    const std::string_view candidate = take_line(text);
    for (const char separator : {',', ';', '\t'}) {
      Table table{fields_of({file.path, candidate, line, separator}),
                  line,
                  {file.path, text, line + 1, separator}};
      if (required_columns_in(table) == 2) {
        check_title(file, table);
        const std::string_view above{file.text.data(), candidate.data()};
        table.has_title = above.find_first_not_of(",;\t \r\n") != std::string_view::npos;
        return table;
      }
      if (!table.header.empty() &&
          (!best || required_columns_in(table) > required_columns_in(*best)))
        best = std::move(table);
    }
  }
  fail_for_lack_of_header(file, best);
}

}  // namespace muster::cli
