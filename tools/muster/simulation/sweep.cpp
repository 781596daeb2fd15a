#include "simulation/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/numbers.hpp"
#include "muster/rules_toml.hpp"

namespace muster::cli {
namespace {

/// At most one more than can be compared. Empty if it is no range.
std::vector<std::string> values_in_range(const std::vector<std::string>& parts) {
  if (parts.size() != 3) return {};
  const std::optional<double> first = parse_number(parts[0]);
  const std::optional<double> last = parse_number(parts[1]);
  const std::optional<double> step = parse_number(parts[2]);
  if (!first || !last || !step || *step <= 0) return {};
  std::vector<std::string> values;
  while (values.size() <= most_compared_runs) {
    const double value = *first + static_cast<double>(values.size()) * *step;
    if (value > *last + *step / 1e6) break;
    values.push_back(fmt::format("{:.12g}", value));
  }
  return values;
}

bool is_word(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-' || letter == '.' ||
           letter == '+';
  });
}

}  // namespace

Rules Sweep::apply(const std::string& value, const Rules& rules) const {
  const bool is_of_every_mode =
      key != "tick_seconds" && !key.starts_with("modes.") && !key.starts_with("defaults.");
  const std::optional<double> number = parse_number(value);
  const bool is_bare = number || value == "true" || value == "false";
  auto amended =
      amend_rules(rules, fmt::format("{}{} = {}", is_of_every_mode ? "defaults." : "", key,
                                     number    ? fmt::to_string(*number)
                                     : is_bare ? value
                                               : '"' + value + '"'));
  if (!amended)
    throw InputError{
        fmt::format("--sweep {}={}: {}", printable(key), value, amended.error().message)};
  return std::move(amended).value();
}

Sweep parse_sweep(const std::string& text) {
  const std::size_t sign = text.rfind('=');
  const std::string list = sign == std::string::npos ? "" : text.substr(sign + 1);
  Sweep sweep{text.substr(0, sign), absl::StrSplit(list, ',')};
  if (list.find(':') != std::string::npos)
    sweep.values = values_in_range(absl::StrSplit(list, ':'));
  for (std::string& value : sweep.values) absl::StripAsciiWhitespace(&value);
  if (sweep.key.empty() || sweep.values.size() < 2 || sweep.values.size() > most_compared_runs ||
      !std::ranges::all_of(sweep.values, is_word)) {
    throw InputError{
        "--sweep needs a key and 2 to 32 numbers or words, as in base_window=50,100,200 "
        "or base_window=50:400:50, and not " +
        in_quotes(text)};
  }
  return sweep;
}

}  // namespace muster::cli
