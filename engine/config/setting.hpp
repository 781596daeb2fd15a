#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <toml++/toml.h>

#include "muster/rules.hpp"

namespace muster::config {

/// Unwinds to `parse_rules`, which returns it as a value.
struct Failure : std::exception {
  explicit Failure(RulesError cause) : error{std::move(cause)} {}
  RulesError error;
};

/// Text from the file, made safe to print.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// One key of the file with its value, or one item of such a value. Every method that finds another
/// type than it reads throws a Failure.
class Setting {
 public:
  Setting(const toml::key& key, const toml::node& node) : key_{&key}, node_{&node} {}

  [[nodiscard]] std::string_view key() const { return key_->str(); }
  [[nodiscard]] toml::source_position position() const { return key_->source().begin; }
  [[nodiscard]] bool is_table() const { return node_->is_table(); }
  [[nodiscard]] bool is_number() const { return node_->is_number(); }
  [[nodiscard]] bool is_false() const { return node_->value_exact<bool>() == false; }
  /// How many of these keys its table has.
  [[nodiscard]] std::size_t count_of(std::initializer_list<std::string_view> keys) const;

  [[noreturn]] void fail(std::string message) const;
  void require(bool holds, std::string_view requirement) const;

  /// The settings of a table, in the order of the file.
  [[nodiscard]] std::vector<Setting> table() const;
  [[nodiscard]] static std::vector<Setting> in_file_order(const toml::table& table);
  /// `example` shows what the list should look like.
  [[nodiscard]] std::vector<Setting> items(std::string_view example) const;
  /// The position of its key among `keys`, which are those of the table that `what` names.
  [[nodiscard]] std::size_t key_among(std::span<const std::string_view> keys,
                                      std::string_view what) const;
  /// The position of its text among `words`.
  [[nodiscard]] std::size_t one_of(std::initializer_list<std::string_view> words) const;

  // A number beyond the range of its field is clamped, and left for `validate` to object to.
  void read(bool& value) const;
  void read(int& value) const;
  void read(double& value) const;
  void read(Duration& value) const;
  void read(std::string& value) const;
  void read(std::vector<std::string>& values) const;
  template <class Value>
  void read(std::optional<Value>& value) const {
    read(value.emplace());
  }

 private:
  [[nodiscard]] double number() const;

  const toml::key* key_;
  const toml::node* node_;
};

}  // namespace muster::config
