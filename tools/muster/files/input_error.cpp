#include "files/input_error.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace muster::cli {

InputError::InputError(std::string_view file, std::size_t line, std::string_view cause)
    : std::runtime_error{fmt::format("{}:{}: {}", file, line, cause)} {}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t most_bytes = 60;
  return fmt::format("{:?}{}", text.substr(0, most_bytes), text.size() > most_bytes ? "..." : "");
}

std::string printable(std::string_view text) {
  const std::string escaped = fmt::format("{:?}", text);
  return absl::StrReplaceAll(escaped.substr(1, escaped.size() - 2), {{R"(\")", R"(")"}});
}

}  // namespace muster::cli
