#include "traffic/notation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace muster::cli {

std::optional<double> Notation::number(std::string_view text, std::size_t column) {
  // Only a rating is likely to have a point between its thousands in such a file.
  if (rows_.separator == ',' && !columns_.is_rating(column)) {
    if (const std::optional<double> plain = parse_number(text)) return plain;
  }
  const NumberReadings readings = read_number(text);
  if (!readings.is_ambiguous())
    return readings.with_point ? readings.with_point : readings.with_comma;
  if (const std::optional<double> meant = decide(readings, column)) return meant;
  throw Ambiguity{fmt::format(
      "could be {} or {}, and the other numbers do not show which: write thousands without a mark",
      *readings.with_point, *readings.with_comma)};
}

// A sheet may have had only some of its columns converted. So the others can only confirm the
// likelier reading: thousands for a rating, and three decimals for anything else.
std::optional<double> Notation::decide(const NumberReadings& readings, std::size_t column) {
  const Marks own = habits().by_column[column];
  if (own.has_point && own.has_comma) return std::nullopt;
  if (own.has_point || own.has_comma)
    return own.has_point ? readings.with_point : readings.with_comma;

  const Marks file = habits().of_file;
  const bool is_rating = columns_.is_rating(column);
  const bool has_point = std::abs(*readings.with_point) < std::abs(*readings.with_comma);
  // A decimal point is the format's own way, and needs no confirming.
  if (has_point && !file.has_comma && (!is_rating || rows_.separator == ','))
    return readings.with_point;
  if (file.has_point == file.has_comma) return std::nullopt;
  const bool makes_thousands = has_point == file.has_comma;
  if (makes_thousands != is_rating) return std::nullopt;
  return file.has_point ? readings.with_point : readings.with_comma;
}

std::optional<Moment> Notation::moment(std::string_view text, std::size_t column) {
  if (text.find(':') == std::string_view::npos) {
    if (const std::optional<double> seconds = number(text, column)) return moment_of(*seconds);
  }
  const auto [day_first, month_first] = timestamps_.read(text);
  if (day_first == month_first) return day_first;
  const Habits& file = habits();
  if (file.has_day_first != file.has_month_first)
    return file.has_day_first ? day_first : month_first;
  // Times count from the earliest, so within one date the order makes no difference.
  if (!file.has_day_first && !file.has_several_dates) return day_first;
  throw Ambiguity{
      "could have its day or its month first, and the other dates do not show which: "
      "write dates as 2025-05-01"};
}

const Notation::Habits& Notation::habits() {
  if (habits_) return *habits_;
  Habits found{std::vector<Marks>(columns_.count)};
  const std::vector<Column> numeric = columns_.numeric();
  for_each_csv_row(rows_, [&](std::size_t /*line*/, std::span<const std::string> fields) {
    if (fields.size() < columns_.count) return;
    for (const Column column : numeric) {
      const std::string& text = fields[*column];
      const auto [with_point, with_comma] = read_number(text);
      for (Marks* marks : {&found.by_column[*column], &found.of_file}) {
        marks->has_point = marks->has_point || (with_point && !with_comma);
        marks->has_comma = marks->has_comma || (with_comma && !with_point);
      }
      const bool is_time = column == columns_.time || column == columns_.cancel;
      if (is_time && !text.empty() && !with_point && !with_comma) note_time(text, found);
    }
  });
  return habits_.emplace(std::move(found));
}

void Notation::note_time(std::string_view text, Habits& habits) {
  const auto [day_first, month_first] = timestamps_.read(text);
  habits.has_day_first = habits.has_day_first || (day_first && !month_first);
  habits.has_month_first = habits.has_month_first || (month_first && !day_first);
  if (!day_first || !month_first) return;
  const std::chrono::microseconds gap = day_first->offset - month_first->offset;
  habits.has_several_dates =
      habits.has_several_dates || gap != habits.gap_between_readings.value_or(gap);
  habits.gap_between_readings = gap;
}

std::optional<bool> parse_flag(std::string_view text) {
  constexpr auto yes = std::to_array<std::string_view>({"true", "t", "yes", "y", "1"});
  constexpr auto no = std::to_array<std::string_view>({"false", "f", "no", "n", "0"});
  const std::string word = absl::AsciiStrToLower(std::string{text});
  if (std::ranges::count(yes, word) > 0) return true;
  if (std::ranges::count(no, word) > 0) return false;
  return std::nullopt;
}

}  // namespace muster::cli
