#include "input/ticket_rows.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "input/columns.hpp"
#include "input/csv.hpp"
#include "input/input_error.hpp"
#include "input/values.hpp"

namespace muster::cli {
namespace {

class RowReader {
 public:
  RowReader(const std::string& path, Columns columns, TicketRows& table)
      : path_{path}, columns_{std::move(columns)}, table_{table} {
    table_.unused_columns = columns_.unused;
    table_.missing_columns = columns_.missing;
  }

  TicketRow read(std::size_t line, std::span<const std::string> fields) {
    line_ = line;
    fields_ = fields;
    check_width();
    // Leaving these out in silence would put players together who asked not to be.
    if (!text(columns_.block).empty()) fail("block lists are not supported");
    if (!text(columns_.recent).empty()) fail("lists of recent opponents are not supported");

    TicketRow row{.line = line,
                  .player = PlayerId{table_.players(required("player", columns_.player))},
                  .rating = rating(),
                  .time = moment("time", columns_.time),
                  .cancel = moment("cancel", columns_.cancel),
                  .ranked = flag("ranked", columns_.ranked).value_or(true),
                  .ignore_window = flag("ignore_window", columns_.ignore_window).value_or(false)};
    if (const auto& mode = text(columns_.mode); !mode.empty()) row.mode = table_.modes(mode);
    if (const auto& party = text(columns_.party); !party.empty()) row.party = table_.parties(party);
    row.attributes = attributes(row.mode);
    return row;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError{path_, line_, cause}; }

  void check_width() const {
    if (fields_.size() < columns_.count ||
        !std::ranges::all_of(fields_.subspan(columns_.count), &std::string::empty)) {
      fail(fmt::format("the header has {} fields, but this row has {}", columns_.count,
                       fields_.size()));
    }
  }

  [[nodiscard]] const std::string& text(Column column) const {
    static const std::string absent;
    return column ? fields_[*column] : absent;
  }

  [[nodiscard]] const std::string& required(std::string_view name, Column column) const {
    if (text(column).empty()) fail(fmt::format("{} is empty", name));
    return text(column);
  }

  [[nodiscard]] double rating() const {
    const std::string& field = required("rating", columns_.rating);
    const std::optional<double> number = parse_number(field);
    if (!number) fail(fmt::format("rating {} is not a number such as 1500.5", in_quotes(field)));
    return *number;
  }

  [[nodiscard]] std::optional<bool> flag(std::string_view name, Column column) const {
    if (text(column).empty()) return std::nullopt;
    const std::optional<bool> value = parse_flag(text(column));
    if (!value) fail(fmt::format("{} {} is neither true nor false", name, in_quotes(text(column))));
    return value;
  }

  std::optional<std::chrono::microseconds> moment(std::string_view name, Column column) {
    if (text(column).empty()) return std::nullopt;
    const std::optional<Moment> value = parse_moment(text(column));
    if (!value) {
      fail(fmt::format("{} {} is neither seconds (up to {}) nor a timestamp such as {}", name,
                       in_quotes(text(column)), Moment::most_seconds.count(),
                       "2025-05-01T12:00:00Z"));
    }
    if (time_kind_ && time_kind_ != value->kind) {
      fail(fmt::format("{} {} is {}, but the first time in the file is {}", name,
                       in_quotes(text(column)), describe(value->kind), describe(*time_kind_)));
    }
    time_kind_ = value->kind;
    table_.has_timestamps = value->kind != Moment::Kind::seconds;
    return value->offset;
  }

  std::size_t attributes(std::size_t mode) {
    values_.clear();
    if (mode < columns_.same.size()) {
      for (const Column column : columns_.same[mode]) values_.push_back(text(column));
    }
    return table_.attributes(values_);
  }

  const std::string& path_;
  const Columns columns_;
  TicketRows& table_;
  std::optional<Moment::Kind> time_kind_;
  std::vector<std::string> values_;

  // Of the row being read.
  std::size_t line_ = 0;
  std::span<const std::string> fields_;
};

}  // namespace

TicketRows read_ticket_rows(const TextFile& file, const Rules& rules, const OnLine& on_line) {
  TicketRows table;
  for (const ModeRules& mode : rules.modes) table.modes(mode.name);

  std::optional<RowReader> reader;
  for_each_csv_row(file, [&](std::size_t line, std::span<const std::string> fields) {
    on_line(line);
    if (reader) {
      table.rows.push_back(reader->read(line, fields));
    } else {
      reader.emplace(file.path, Columns{fields, rules, file.path, line}, table);
    }
  });
  if (!reader) {
    throw InputError{file.path, 1,
                     R"(the file is empty: it needs a header such as "player,rating")"};
  }
  return table;
}

}  // namespace muster::cli
