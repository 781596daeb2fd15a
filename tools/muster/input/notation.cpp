#include "input/notation.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "input/numbers.hpp"

namespace muster::cli {

std::optional<double> Notation::number(std::string_view text) {
  return number(text, false);
}

// Ratings are in the thousands, where times and pings often have three decimals.
std::optional<double> Notation::rating(std::string_view text) {
  return number(text, true);
}

std::optional<double> Notation::number(std::string_view text, bool may_group_with_points) {
  // Where commas separate the fields, a point is always a decimal point.
  if (rows_.separator == ',') {
    if (const std::optional<double> plain = parse_number(text)) return plain;
  }
  const NumberReadings readings = read_number(text);
  if (!readings.is_ambiguous())
    return readings.with_point ? readings.with_point : readings.with_comma;
  const Habits& file = habits();
  if (file.has_decimal_point != file.has_decimal_comma)
    return file.has_decimal_point ? readings.with_point : readings.with_comma;
  if (!file.has_decimal_comma && !may_group_with_points && parse_number(text))
    return readings.with_point;
  throw Ambiguity{fmt::format(
      "could be {} or {}, and the other numbers do not show which: write thousands without a mark",
      *readings.with_point, *readings.with_comma)};
}

std::optional<Moment> Notation::moment(std::string_view text) {
  if (text.find(':') == std::string_view::npos) {
    if (const std::optional<double> seconds = number(text)) return moment_of(*seconds);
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
  Habits found;
  const std::vector<Column> numeric = columns_.numeric();
  for_each_csv_row(rows_, [&](std::size_t /*line*/, std::span<const std::string> fields) {
    if (fields.size() < columns_.count) return;
    for (const Column column : numeric) {
      const std::string& text = fields[*column];
      const auto [with_point, with_comma] = read_number(text);
      found.has_decimal_point = found.has_decimal_point || (with_point && !with_comma);
      found.has_decimal_comma = found.has_decimal_comma || (with_comma && !with_point);
      const bool is_time = column == columns_.time || column == columns_.cancel;
      if (is_time && !text.empty() && !with_point && !with_comma) note_time(text, found);
    }
  });
  return habits_.emplace(found);
}

void Notation::note_time(std::string_view text, Habits& habits) {
  const auto [day_first, month_first] = timestamps_.read(text);
  habits.has_day_first = habits.has_day_first || (day_first && !month_first);
  habits.has_month_first = habits.has_month_first || (month_first && !day_first);
  if (!day_first || !month_first) return;
  const std::chrono::microseconds gap = day_first->offset - month_first->offset;
  habits.has_several_dates = habits.has_several_dates || gap != gap_between_readings_.value_or(gap);
  gap_between_readings_ = gap;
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
