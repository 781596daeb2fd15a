#include "input/columns.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "input/input_error.hpp"

namespace muster::cli {
namespace {

std::string normalised(std::string name) {
  absl::StripAsciiWhitespace(&name);
  absl::AsciiStrToLower(&name);
  std::ranges::replace(name, ' ', '_');
  return name;
}

}  // namespace

Columns::Columns(std::span<const std::string> header, const Rules& rules, std::string_view file,
                 std::size_t line)
    : count{header.size()} {
  std::vector<std::string> names;
  for (const std::string& name : header) {
    names.push_back(normalised(name));
    if (!name.empty() && std::ranges::count(names, names.back()) > 1) {
      throw InputError{file, line, fmt::format("the column {} stands twice", in_quotes(name))};
    }
  }

  std::vector<bool> used(count);
  const auto find = [&](const std::string& name) -> Column {
    const auto at =
        static_cast<std::size_t>(std::ranges::find(names, normalised(name)) - names.begin());
    if (at == count) return std::nullopt;
    used[at] = true;
    return at;
  };
  player = find("player");
  rating = find("rating");
  time = find("time");
  mode = find("mode");
  party = find("party");
  cancel = find("cancel");
  ranked = find("ranked");
  ignore_window = find("ignore_window");
  recent = find("recent");
  block = find("block");
  for (const ModeRules& each : rules.modes) {
    std::ranges::transform(each.same, std::back_inserter(same.emplace_back()), find);
    for (const std::string& name : each.same) {
      if (!find(name) && std::ranges::count(missing, name) == 0) missing.push_back(name);
    }
  }

  if (!player || !rating) {
    throw InputError{
        file, line,
        fmt::format(R"(the header has no "{}" column: it reads {})", player ? "rating" : "player",
                    in_quotes(absl::StrJoin(header, ",")))};
  }
  for (std::size_t at = 0; at < count; ++at) {
    if (!used[at] && !header[at].empty()) unused.push_back(header[at]);
  }
}

}  // namespace muster::cli
