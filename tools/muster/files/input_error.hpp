#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace muster::cli {

/// Bad usage or bad input: the command exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(std::string_view file, std::size_t line, std::string_view cause);
};

/// A user's text for a message: quoted, shortened, and unable to steer a terminal.
[[nodiscard]] std::string in_quotes(std::string_view text);
/// Whole and without quotes, but as unable to steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace muster::cli
