#pragma once

#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "muster/types.hpp"

namespace muster::net {

/// Empty unless all of `text` is a number that fits.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

/// The number of an id or a code.
template <class Id>
  requires std::is_enum_v<Id>
[[nodiscard]] constexpr std::uint64_t number_of(Id id) {
  return static_cast<std::uint64_t>(id);
}

[[nodiscard]] inline double seconds_of(Duration time) {
  return std::chrono::duration<double>{time}.count();
}

}  // namespace muster::net
