#include "traffic/table.hpp"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/numbers.hpp"
#include "traffic/columns.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_lines_to_the_header = 100;

/// The header's size if it has none of the names.
std::size_t position_of(std::span<const std::string_view> names, const Table& table) {
  return static_cast<std::size_t>(std::ranges::find_first_of(table.header, names, {}, column_name) -
                                  table.header.begin());
}

/// By their first names.
std::vector<std::string_view> lacking_in(const Table& table, const RequiredColumns& required) {
  std::vector<std::string_view> lacking;
  for (const auto& names : required) {
    if (position_of(names, table) == table.header.size()) lacking.push_back(names.front());
  }
  return lacking;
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

// A column that had such a name already makes way.
std::vector<std::string> renamed_by(const ColumnNames& renamed, std::vector<std::string> header) {
  for (std::string& written : header) {
    const auto is_it = [&](const std::string& name) {
      return column_name(name) == column_name(written);
    };
    if (const auto own = std::ranges::find_if(renamed, is_it, &RenamedColumn::header);
        own != renamed.end()) {
      written = own->name;
    } else if (std::ranges::any_of(renamed, is_it, &RenamedColumn::name)) {
      written += " (replaced by --column)";
    }
  }
  return header;
}

void check_renamed(const TextFile& file, const Table& table, const ColumnNames& renamed) {
  for (const auto& [name, header] : renamed) {
    if (std::ranges::count(table.header, name) == 0)
      throw InputError{
          file.path, table.header_line,
          fmt::format("--column names {}, but the header has no such column", in_quotes(header))};
  }
}

// Sorting a sheet can move the header down among the rows.
void check_title(const TextFile& file, const Table& table, std::size_t numbers) {
  std::string_view text = file.text;
  for (std::size_t line = 1; line < table.header_line; ++line) {
    const std::vector fields = fields_of({file.path, take_line(text), line, table.rows.separator});
    if (fields.size() == table.header.size() && read_number(fields[numbers]).is_number()) {
      throw InputError{file.path, line,
                       fmt::format("this looks like a player, but the header is below, on line {}",
                                   table.header_line)};
    }
  }
}

[[noreturn]] void fail_for_lack_of_header(const TextFile& file, const std::optional<Table>& best,
                                          const RequiredColumns& required) {
  if (!best || lacking_in(*best, required).size() == required.size()) {
    // A first line that cannot be split at all has a better message.
    std::string_view text = file.text;
    for_each_csv_row({file.path, take_line(text)}, [](std::size_t /*line*/, auto /*fields*/) {});
  }
  if (!best)
    throw InputError{file.path, 1,
                     fmt::format(R"(the file is empty: it needs a header such as "{}")",
                                 fmt::join(lacking_in({}, required), ","))};
  throw InputError{file.path, best->header_line,
                   fmt::format(R"(the header has no "{0}" column: it reads {1}. )"
                               "If one of those is it, add --column {0}=HEADER",
                               lacking_in(*best, required).front(),
                               in_quotes(absl::StrJoin(best->header, ",")))};
}

}  // namespace

ColumnNames parse_column_names(const std::vector<std::string>& pairs) {
  ColumnNames columns;
  for (const std::string& pair : pairs) {
    const std::size_t sign = pair.find('=');
    if (sign == 0 || sign == std::string::npos || sign + 1 == pair.size())
      throw InputError{"--column is written like player=Name, and not " + in_quotes(pair)};
    RenamedColumn added{pair.substr(0, sign), pair.substr(sign + 1)};
    for (const RenamedColumn& earlier : columns) {
      if (column_name(earlier.name) == column_name(added.name) ||
          column_name(earlier.header) == column_name(added.header))
        throw InputError{"--column may use each name and each header once, and repeats one in " +
                         in_quotes(pair)};
    }
    columns.push_back(std::move(added));
  }
  return columns;
}

Table find_table(const TextFile& file, const RequiredColumns& required,
                 const ColumnNames& renamed) {
  std::optional<Table> best;
  std::string_view text = file.text;
  for (std::size_t line = 1; line <= most_lines_to_the_header && !text.empty(); ++line) {
    const std::string_view candidate = take_line(text);
    for (const char separator : {',', ';', '\t'}) {
      Table table{renamed_by(renamed, fields_of({file.path, candidate, line, separator})),
                  line,
                  {file.path, text, line + 1, separator}};
      const std::size_t lacking = lacking_in(table, required).size();
      if (lacking == 0) {
        check_renamed(file, table, renamed);
        check_title(file, table, position_of(required.back(), table));
        const std::string_view above{file.text.data(), candidate.data()};
        table.has_title = above.find_first_not_of(",;\t \r\n") != std::string_view::npos;
        return table;
      }
      if (!table.header.empty() && (!best || lacking < lacking_in(*best, required).size()))
        best = std::move(table);
    }
  }
  if (best) check_renamed(file, *best, renamed);
  fail_for_lack_of_header(file, best, required);
}

}  // namespace muster::cli
