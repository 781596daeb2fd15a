#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <absl/strings/ascii.h>

#include "files/input_error.hpp"
#include "flexmatch/document.hpp"

namespace muster::cli::flexmatch {

/// Takes an expression or a statement apart from the left. It skips spaces between the parts.
class Scanner {
 public:
  /// Calls may nest this deep.
  static constexpr int most_depth = 32;

  /// `owner` is to blame for what cannot be read, and must outlive it.
  Scanner(std::string text, const Object& owner) : text_{std::move(text)}, owner_{owner} {}

  /// True if it came next, and was taken.
  [[nodiscard]] bool take(char mark) {
    skip_spaces();
    const bool is_next = at_ < text_.size() && text_[at_] == mark;
    at_ += is_next ? 1 : 0;
    return is_next;
  }
  void expect(char mark) {
    if (!take(mark)) fail();
  }
  void expect_end() {
    skip_spaces();
    if (at_ < text_.size()) fail();
  }

  [[nodiscard]] std::string until(std::string_view marks) {
    const std::size_t end = std::min(text_.find_first_of(marks, at_), text_.size());
    const std::string part = text_.substr(at_, end - at_);
    at_ = end;
    return std::string{absl::StripAsciiWhitespace(part)};
  }
  [[nodiscard]] std::string word() { return until("()[],."); }
  [[nodiscard]] std::string bracketed() {
    expect('[');
    return rest_of_brackets();
  }
  [[nodiscard]] std::string rest_of_brackets() {
    std::string inside = until("]");
    expect(']');
    return inside;
  }

  [[noreturn]] void fail() const { owner_.fail(in_quotes(text_) + " cannot be read"); }

 private:
  void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  const std::string text_;
  const Object& owner_;
  std::size_t at_ = 0;
};

}  // namespace muster::cli::flexmatch
