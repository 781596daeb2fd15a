#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "files/text_file.hpp"

namespace muster::cli::flexmatch {

using Json = nlohmann::ordered_json;

/// Reads JSON as published rule sets have it. There may be comments, and a key that is repeated in
/// an expansion begins another. Throws InputError for any other fault.
[[nodiscard]] Json read_document(const TextFile& file);

/// One object of a document. Whatever it cannot read as asked throws an InputError with its label.
class Object {
 public:
  /// `json` must outlive it.
  Object(const Json& json, std::string label);

  [[nodiscard]] const std::string& label() const { return label_; }
  [[noreturn]] void fail(std::string_view cause) const;
  /// A key that is not understood might have been a constraint.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  /// Null if it is absent.
  [[nodiscard]] const Json* find(const std::string& key) const;
  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] std::string text_or(const std::string& key, const std::string& otherwise) const;
  /// One text counts as a list of one.
  [[nodiscard]] std::vector<std::string> texts(const std::string& key) const;
  /// It may be in quotes.
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  [[nodiscard]] double required_number(const std::string& key) const;
  /// Each is labelled `noun` and its name, or else its position.
  [[nodiscard]] std::vector<Object> objects(const std::string& key, std::string_view noun) const;

 private:
  const Json* json_;
  std::string label_;
};

/// Empty unless it is a number, in quotes or not.
[[nodiscard]] std::optional<double> number_in(const Json& value);

}  // namespace muster::cli::flexmatch
