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

constexpr std::string_view ping_prefix = "ping.";

/// Finds columns by name, and remembers which were asked for.
class Header {
 public:
  Header(std::span<const std::string> header, std::string_view file, std::size_t line)
      : header_{header}, used_(header.size()) {
    for (const std::string& name : header) {
      names_.push_back(normalised(name));
      if (!name.empty() && std::ranges::count(names_, names_.back()) > 1) {
        throw InputError{file, line, fmt::format("the column {} stands twice", in_quotes(name))};
      }
    }
  }

  Column find(const std::string& name) {
    const auto at =
        static_cast<std::size_t>(std::ranges::find(names_, normalised(name)) - names_.begin());
    if (at == names_.size()) return std::nullopt;
    used_[at] = true;
    return at;
  }

  std::vector<Column> find_all(std::span<const std::string> names, std::string_view prefix = {}) {
    std::vector<Column> columns;
    for (const std::string& rest : names) {
      const std::string name = std::string{prefix} + rest;
      const bool is_missing = !columns.emplace_back(find(name)) && name != "faction";
      if (is_missing && std::ranges::count(missing, name) == 0) missing.push_back(name);
    }
    return columns;
  }

  [[nodiscard]] std::vector<std::string> unused() const {
    std::vector<std::string> names;
    for (std::size_t at = 0; at < header_.size(); ++at) {
      if (!used_[at] && !header_[at].empty()) names.push_back(header_[at]);
    }
    return names;
  }

  std::vector<std::string> missing;

 private:
  std::span<const std::string> header_;
  std::vector<std::string> names_;
  std::vector<bool> used_;
};

bool is_ping(const std::string& name) {
  return normalised(name).starts_with(ping_prefix);
}

void name_datacenters(std::span<const std::string> header, std::vector<std::string>& datacenters) {
  for (const std::string& name : header) {
    if (is_ping(name)) datacenters.push_back(name.substr(name.find('.') + 1));
  }
}

}  // namespace

Columns::Columns(std::span<const std::string> header, Vocabulary& vocabulary, std::string_view file,
                 std::size_t line)
    : count{header.size()} {
  Header names{header, file, line};
  player = names.find("player");
  rating = names.find("rating");
  if (!player || !rating) {
    throw InputError{
        file, line,
        fmt::format(R"(the header has no "{}" column: it reads {})", player ? "rating" : "player",
                    in_quotes(absl::StrJoin(header, ",")))};
  }
  time = names.find("time");
  mode = names.find("mode");
  party = names.find("party");
  cancel = names.find("cancel");
  ranked = names.find("ranked");
  ignore_window = names.find("ignore_window");
  no_fill = names.find("no_fill");
  recent = names.find("recent");
  block = names.find("block");
  leave = names.find("leave");
  if (!vocabulary.roles.empty()) roles = names.find("roles");
  if (std::ranges::any_of(vocabulary.modes, &Vocabulary::Mode::uses_streaks))
    streak = names.find("streak");

  if (std::ranges::any_of(vocabulary.modes, &Vocabulary::Mode::uses_ping)) {
    if (vocabulary.datacenters.empty()) name_datacenters(header, vocabulary.datacenters);
    if (const auto error = validate({.modes = {{"any"}}, .datacenters = vocabulary.datacenters})) {
      throw InputError{file, line, "the ping columns' " + error->message};
    }
    pings = names.find_all(vocabulary.datacenters, ping_prefix);
    if (pings.empty()) names.missing.emplace_back("ping.NAME");
  }

  std::vector<std::string> others = names.unused();
  std::erase_if(others, is_ping);
  for (Vocabulary::Mode& each : vocabulary.modes) {
    for (const std::string& name : each.has_plugins ? others : decltype(others){}) {
      if (std::ranges::count(each.player_attributes, name) == 0)
        each.player_attributes.push_back(name);
    }
    attributes.push_back(
        {names.find_all(each.ticket_attributes), names.find_all(each.player_attributes)});
  }
  unused = names.unused();
  missing = std::move(names.missing);
}

}  // namespace muster::cli
