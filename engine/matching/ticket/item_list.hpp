#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace muster::matching {

/// Calls `visit(item)` for each item of a list such as "dust|mirage". None is empty.
template <class Visit>
void for_each_item(std::string_view list, const Visit& visit) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find('|'));
    if (!item.empty()) visit(item);
    list.remove_prefix(std::min(list.size(), item.size() + 1));
  }
}

/// Empty unless all of the text is a finite number.
[[nodiscard]] inline std::optional<double> number_in(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

}  // namespace muster::matching
