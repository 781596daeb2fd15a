#include "setting.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "muster/limits.hpp"
#include "spelling.hpp"

namespace muster::config {

std::string in_quotes(std::string_view text) {
  std::string shown{text.substr(0, limits::name_bytes)};
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return '"' + shown + '"';
}

void Setting::fail(std::string message) const {
  throw Failure{{.message = std::move(message),
                 .key = std::string{key()},
                 .line = node_->source().begin.line}};
}

void Setting::require(bool holds, std::string_view requirement) const {
  if (!holds) fail(std::string{key()} + " must " + std::string{requirement});
}

std::vector<Setting> Setting::table() const {
  if (!is_table()) fail(in_quotes(key()) + " must be a table");
  return in_file_order(*node_->as_table());
}

std::size_t Setting::count_of(std::initializer_list<std::string_view> keys) const {
  const auto is_given = [&](std::string_view key) { return node_->as_table()->contains(key); };
  return is_table() ? static_cast<std::size_t>(std::ranges::count_if(keys, is_given)) : 0;
}

std::vector<Setting> Setting::in_file_order(const toml::table& table) {
  std::vector<Setting> settings;
  for (const auto& [key, node] : table) settings.emplace_back(key, node);
  std::ranges::sort(settings, std::less{}, &Setting::position);
  return settings;
}

std::vector<Setting> Setting::items(std::string_view example) const {
  require(node_->is_array(), "be a list " + std::string{example});
  std::vector<Setting> all;
  for (const toml::node& item : *node_->as_array()) all.emplace_back(*key_, item);
  return all;
}

std::size_t Setting::key_among(std::span<const std::string_view> keys,
                               std::string_view what) const {
  if (const auto known = std::ranges::find(keys, key()); known != keys.end())
    return static_cast<std::size_t>(known - keys.begin());
  std::string message = "unknown key " + in_quotes(key()) + " for " + std::string{what};
  if (key() == "tick_seconds" || key() == "datacenters") {
    message += ": put it at the top, above every [table]";
  } else if (const auto meant = nearest_word(key(), keys)) {
    message += ": did you mean " + in_quotes(*meant) + "?";
  }
  fail(message);
}

std::size_t Setting::one_of(std::initializer_list<std::string_view> words) const {
  const auto* const word = std::ranges::find(words, node_->value_or(std::string_view{}));
  std::string choices = "be";
  for (const std::string_view& each : words) {
    if (&each != words.begin()) choices += &each == words.end() - 1 ? " or" : ",";
    choices.append(" ").append(in_quotes(each));
  }
  require(word != words.end(), choices);
  return static_cast<std::size_t>(word - words.begin());
}

void Setting::read(bool& value) const {
  require(node_->is_boolean(), "be true or false");
  value = node_->value_or(false);
}

void Setting::read(int& value) const {
  require(node_->is_number() && number() == std::trunc(number()), "be a whole number");
  value = static_cast<int>(std::clamp(number(), -1e9, 1e9));
}

void Setting::read(double& value) const {
  value = number();
}

void Setting::read(Duration& value) const {
  const std::chrono::duration<double> seconds{std::clamp(number(), -2e9, 2e9)};
  value = std::chrono::round<Duration>(seconds);
}

void Setting::read(std::string& value) const {
  require(node_->is_string(), "be text in quotes");
  value = node_->as_string()->get();
}

void Setting::read(std::vector<std::string>& values) const {
  constexpr std::string_view example = R"(of names, such as ["region"])";
  values.clear();
  for (const Setting& item : items(example)) {
    item.require(item.node_->is_string(), "be a list " + std::string{example});
    item.read(values.emplace_back());
  }
}

double Setting::number() const {
  if (const auto* whole = node_->as_integer()) return static_cast<double>(whole->get());
  const double value = node_->value_or(std::numeric_limits<double>::quiet_NaN());
  require(!std::isnan(value), "be a number");
  return value;
}

}  // namespace muster::config
