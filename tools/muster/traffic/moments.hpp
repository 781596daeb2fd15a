#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::cli {

/// A time in a ticket file, to the microsecond.
struct Moment {
  /// Moments of different kinds cannot be compared.
  enum class Kind : std::uint8_t { seconds, local_timestamp, zoned_timestamp };

  static constexpr std::chrono::seconds most_seconds{3'000'000'000};

  Kind kind{};
  std::chrono::microseconds offset{};  ///< From 0, or for a timestamp from 1970.

  bool operator==(const Moment&) const = default;
};

[[nodiscard]] std::string_view describe(Moment::Kind kind);

/// Seconds, up to `most_seconds` from 0, or else milliseconds or microseconds since 1970, from 2001
/// to 2065.
[[nodiscard]] std::optional<Moment> moment_of(double number);

/// What a timestamp means under each order of day and month. They differ only for a date such as
/// 01/02/2025.
struct TimestampReadings {
  std::optional<Moment> day_first{};
  std::optional<Moment> month_first{};
};

/// Reads the spellings that docs/ticket-files.md lists.
class TimestampReader {
 public:
  TimestampReader();

  [[nodiscard]] TimestampReadings read(std::string_view text);

 private:
  struct Format {
    std::string day_first;
    std::string month_first;
    Moment::Kind kind;
  };

  std::vector<Format> formats_;  // The last that fitted comes first.
};

}  // namespace muster::cli
