#include "files/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include <absl/strings/str_replace.h>

namespace muster::cli {
namespace {

/// `text` has spaces for all that groups thousands, and a point for its decimal mark.
std::optional<double> parse_grouped(std::string text) {
  const std::size_t first_space = text.find(' ');
  if (first_space == std::string::npos) return parse_number(text);
  const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::size_t end = std::min(text.find_first_not_of("0123456789 ", start), text.size());
  if (first_space == start || text[start] == '0' || text.rfind(' ') > end) return std::nullopt;
  for (std::size_t at = start; at < end; ++at) {
    if ((text[at] == ' ') != ((end - at) % 4 == 0)) return std::nullopt;
  }
  std::erase(text, ' ');
  return parse_number(text);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

NumberReadings read_number(std::string_view text) {
  // Most need none of the rest.
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos || point + 4 != text.size()) {
    if (const std::optional<double> plain = parse_number(text))
      return {plain, point == std::string_view::npos ? plain : std::nullopt};
  }
  const std::string plain = absl::StrReplaceAll(
      {text.data(), text.size()},
      {{"\u00A0", " "}, {"\u202F", " "}, {"'", " "}, {"\u2019", " "}, {"\u2212", "-"}});
  return {parse_grouped(absl::StrReplaceAll(plain, {{",", " "}})),
          parse_grouped(absl::StrReplaceAll(plain, {{".", " "}, {",", "."}}))};
}

}  // namespace muster::cli
