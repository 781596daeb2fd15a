#pragma once

#include <optional>
#include <string_view>

namespace muster::cli {

/// A finite decimal number with a point, and nothing else.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// What a text means under each decimal mark. The other mark may group its thousands, and so may
/// spaces or apostrophes.
struct NumberReadings {
  std::optional<double> with_point{};
  std::optional<double> with_comma{};

  [[nodiscard]] bool is_number() const { return with_point || with_comma; }
  /// As "1,500" is.
  [[nodiscard]] bool is_ambiguous() const {
    return with_point && with_comma && *with_point != *with_comma;
  }
};

[[nodiscard]] NumberReadings read_number(std::string_view text);

}  // namespace muster::cli
