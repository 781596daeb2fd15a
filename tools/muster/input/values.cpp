#include "input/values.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

namespace muster::cli {
namespace {

std::optional<Moment> parse_timestamp(std::string_view text) {
  using enum Moment::Kind;
  constexpr auto formats = std::to_array<std::pair<const char*, Moment::Kind>>({
      {"%E4Y-%m-%d%ET%H:%M:%E*S%Ez", zoned_timestamp},
      {"%E4Y-%m-%d%ET%H:%M:%E*S", local_timestamp},
      {"%E4Y-%m-%d%ET%H:%M%Ez", zoned_timestamp},
      {"%E4Y-%m-%d%ET%H:%M", local_timestamp},
      {"%E4Y%m%d%ET%H%M%E*S%Ez", zoned_timestamp},
      {"%E4Y%m%d%ET%H%M%E*S", local_timestamp},
  });
  // The digit keeps out "infinite-future", which Abseil reads in any format.
  if (text.empty() || !absl::ascii_isdigit(static_cast<unsigned char>(text.front()))) return {};
  std::string timestamp{text};
  constexpr std::size_t date_length = std::string_view{"2025-05-01"}.size();
  if (timestamp.find(' ') == date_length) timestamp[date_length] = 'T';

  for (const auto& [format, kind] : formats) {
    if (absl::Time time; absl::ParseTime(format, timestamp, &time, nullptr)) {
      return Moment{kind, std::chrono::microseconds{absl::ToUnixMicros(time)}};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = absl::AsciiStrToLower(std::string{text});
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  return std::nullopt;
}

std::optional<Moment> parse_moment(std::string_view text) {
  const std::optional<double> number = parse_number(text);
  if (!number) return parse_timestamp(text);
  const std::chrono::duration<double> seconds{*number};
  if (std::chrono::abs(seconds) > Moment::most_seconds) return std::nullopt;
  return Moment{Moment::Kind::seconds, std::chrono::round<std::chrono::microseconds>(seconds)};
}

std::string_view describe(Moment::Kind kind) {
  if (kind == Moment::Kind::seconds) return "a number of seconds";
  return kind == Moment::Kind::zoned_timestamp ? "a timestamp with a time zone"
                                               : "a timestamp without a time zone";
}

}  // namespace muster::cli
