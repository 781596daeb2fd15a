#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "files/csv.hpp"
#include "files/numbers.hpp"
#include "traffic/columns.hpp"
#include "traffic/moments.hpp"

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

  /// `text` is a field of that column. Each is empty if it means nothing of the kind.
  [[nodiscard]] std::optional<double> number(std::string_view text, std::size_t column);
  [[nodiscard]] std::optional<Moment> moment(std::string_view text, std::size_t column);

 private:
  /// The decimal marks that some numbers show.
  struct Marks {
    bool has_point = false;
    bool has_comma = false;
  };

  /// What the values that have only one meaning show.
  struct Habits {
    std::vector<Marks> by_column;
    Marks of_file{};
    bool has_day_first = false;
    bool has_month_first = false;
    bool has_several_dates = false;
    std::optional<std::chrono::microseconds> gap_between_readings{};  ///< Of the last timestamp.
  };

  [[nodiscard]] std::optional<double> decide(const NumberReadings& readings, std::size_t column);
  /// Most files never need them, so they are gathered on the first call.
  [[nodiscard]] const Habits& habits();
  void note_time(std::string_view text, Habits& habits);

  const Csv rows_;
  const Columns& columns_;
  TimestampReader timestamps_;
  std::optional<Habits> habits_;
};

/// true, t, yes, y or 1; false, f, no, n or 0. In any case.
[[nodiscard]] std::optional<bool> parse_flag(std::string_view text);

}  // namespace muster::cli
