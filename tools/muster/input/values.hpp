#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace muster::cli {

/// A finite decimal number, and nothing else.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// true, yes or 1; false, no or 0. In any case.
[[nodiscard]] std::optional<bool> parse_flag(std::string_view text);

/// A time in a ticket file, to the microsecond.
struct Moment {
  /// Moments of different kinds cannot be compared.
  enum class Kind : std::uint8_t { seconds, local_timestamp, zoned_timestamp };

  static constexpr std::chrono::seconds most_seconds{3'000'000'000};

  Kind kind{};
  std::chrono::microseconds offset{};  ///< From 0, or for a timestamp from 1970.
};

/// Seconds, up to `most_seconds` from 0, or an ISO 8601 timestamp.
[[nodiscard]] std::optional<Moment> parse_moment(std::string_view text);

[[nodiscard]] std::string_view describe(Moment::Kind kind);

}  // namespace muster::cli
