#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "input/columns.hpp"
#include "input/csv.hpp"
#include "input/moments.hpp"

namespace muster::cli {

/// A value that could mean two things. Its message names both, and the cure.
struct Ambiguity : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads the numbers and times of one file. Where a value could mean two things, the file's other
/// values decide, and if they cannot it throws an Ambiguity.
class Notation {
 public:
  /// `columns` must outlive it.
  Notation(const Csv& rows, const Columns& columns) : rows_{rows}, columns_{columns} {}

  /// Each is empty if the text means nothing of the kind.
  [[nodiscard]] std::optional<double> number(std::string_view text);
  [[nodiscard]] std::optional<double> rating(std::string_view text);
  [[nodiscard]] std::optional<Moment> moment(std::string_view text);

 private:
  /// What the values that have only one meaning show.
  struct Habits {
    bool has_decimal_point = false;
    bool has_decimal_comma = false;
    bool has_day_first = false;
    bool has_month_first = false;
    bool has_several_dates = false;
  };

  [[nodiscard]] std::optional<double> number(std::string_view text, bool may_group_with_points);
  /// Most files never need them, so they are gathered on the first call.
  [[nodiscard]] const Habits& habits();
  void note_time(std::string_view text, Habits& habits);

  const Csv rows_;
  const Columns& columns_;
  TimestampReader timestamps_;
  std::optional<Habits> habits_;
  std::optional<std::chrono::microseconds> gap_between_readings_;  // Of the first timestamp.
};

/// true, t, yes, y or 1; false, f, no, n or 0. In any case.
[[nodiscard]] std::optional<bool> parse_flag(std::string_view text);

}  // namespace muster::cli
