#include "traffic/columns.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "muster/attributes.hpp"
#include "server/config/names.hpp"

namespace muster::cli {
namespace {

constexpr std::string_view ping_prefix = "ping.";

/// Finds columns by name, and remembers which were asked for.
class Header {
 public:
  Header(std::span<const std::string> header, std::string_view file, std::size_t line)
      : header_{header}, used_(header.size()) {
    for (const std::string& name : header) {
      names_.push_back(column_name(name));
      if (!name.empty() && std::ranges::count(names_, names_.back()) > 1) {
        throw InputError{file, line, fmt::format("the column {} stands twice", in_quotes(name))};
      }
    }
  }

  Column find(const std::string& name) {
    const auto at =
        static_cast<std::size_t>(std::ranges::find(names_, column_name(name)) - names_.begin());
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
  return column_name(name).starts_with(ping_prefix);
}

void name_datacenters(std::span<const std::string> header, std::vector<std::string>& datacenters) {
  for (const std::string& name : header) {
    if (is_ping(name))
      datacenters.emplace_back(absl::StripAsciiWhitespace(name.substr(name.find('.') + 1)));
  }
}

// Beside a column's own name, which comes first, another of its names is just an attribute.
Column find_by_any_name(Header& header, std::span<const std::string_view> names,
                        std::string_view file, std::size_t line) {
  if (const Column own = header.find(std::string{names.front()})) return own;
  Column found;
  std::string_view found_as;
  for (const std::string_view name : names.subspan(1)) {
    const Column column = header.find(std::string{name});
    if (column && found)
      throw InputError{file, line,
                       fmt::format(R"(both "{0}" and "{1}" could be the {2}: choose one, as with )"
                                   "--column {2}={0}",
                                   found_as, name, names.front())};
    if (column) std::tie(found, found_as) = std::pair{column, name};
  }
  return found;
}

std::vector<Columns::Named> find_attributes(Header& header, const Vocabulary::Mode& mode) {
  std::vector<Columns::Named> found;
  const auto add = [&](const std::string& name, Column column) {
    if (!column || std::ranges::count(found, name, &Columns::Named::name) > 0) return;
    // What is only ever held against a range is a number.
    const bool has_range =
        std::ranges::count(mode.rare_attributes, std::string{attributes::accepted} + name) > 0 &&
        !header.find(std::string{attributes::accepted} + name);
    found.push_back({name, *column,
                     has_range || std::ranges::count(mode.numeric_attributes, name) > 0,
                     std::ranges::count(mode.lists_of_players, name) > 0});
  };
  for (std::size_t at = 0; const Column column : header.find_all(mode.player_attributes))
    add(mode.player_attributes[at++], column);
  for (const std::string& name : mode.rare_attributes) add(name, header.find(name));
  return found;
}

bool is_other_rating(const std::string& name) {
  return attributes::is_rating(name) || name == attributes::min_rating ||
         name == attributes::max_rating;
}

}  // namespace

std::string column_name(const std::string& written) {
  std::string name = absl::StrReplaceAll(net::composed(written), {{"\u00A0", " "}});
  absl::RemoveExtraAsciiWhitespace(&name);
  absl::AsciiStrToLower(&name);
  return absl::StrReplaceAll(name, {{" . ", "."}, {". ", "."}, {" ", "_"}});
}

Columns::Columns(std::span<const std::string> header, Vocabulary& vocabulary, std::string_view file,
                 std::size_t line)
    : count{header.size()} {
  Header names{header, file, line};
  player = find_by_any_name(names, player_names, file, line);
  rating = find_by_any_name(names, rating_names, file, line);
  time = names.find("time");
  if (!vocabulary.has_mode_as_attribute()) mode = names.find("mode");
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

  if (std::ranges::count(vocabulary.attributes(), "changed") == 0) changed = names.find("changed");
  std::vector<std::string> others = names.unused();
  std::erase_if(others, is_ping);
  for (Vocabulary::Mode& each : vocabulary.modes) {
    for (const std::string& name : each.has_plugins ? others : decltype(others){}) {
      if (std::ranges::count(each.player_attributes, name) == 0)
        each.player_attributes.push_back(name);
    }
    attributes.push_back({names.find_all(each.ticket_attributes), find_attributes(names, each)});
  }
  for (std::size_t column = 0; column < count; ++column) {
    if (header[column].empty()) unnamed.push_back(column);
    if (is_other_rating(column_name(header[column]))) other_ratings.push_back(column);
  }
  unused = names.unused();
  missing = std::move(names.missing);
}

std::vector<Column> Columns::numeric() const {
  std::vector<Column> all{rating, time, cancel, streak, leave, changed};
  all.insert(all.end(), pings.begin(), pings.end());
  for (const Attributes& of_mode : attributes) {
    for (const Named& attribute : of_mode.of_player) {
      if (attribute.is_number) all.emplace_back(attribute.column);
    }
  }
  std::erase(all, std::nullopt);
  return all;
}

bool Columns::is_rating(std::size_t column) const {
  return column == rating || std::ranges::count(other_ratings, column) > 0;
}

}  // namespace muster::cli
