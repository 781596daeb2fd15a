#include "files/secrets.hpp"

#include <cstdlib>
#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>

#include "files/input_error.hpp"
#include "files/text_file.hpp"

namespace muster::cli {

std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nobody sets any.
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

net::AccessKeys load_keys(const std::optional<std::string>& path) {
  net::AccessKeys keys;
  std::string source;
  try {
    if (path) {
      source = printable(*path) + ":";
      keys.add_lines(read_text_file(*path, 1).text);
    }
    for (const auto& [name, scope] : {std::pair{"MUSTER_BACKEND_KEY", net::Scope::backend},
                                      {"MUSTER_ADMIN_KEY", net::Scope::admin},
                                      {"MUSTER_GAME_SERVER_KEY", net::Scope::game_server}}) {
      source = std::string{name} + ": ";
      if (const auto key = variable(name)) keys.add(scope, *key);
    }
  } catch (const std::invalid_argument& error) {
    throw InputError{source + error.what()};
  }
  if (path && !keys.guards_backends() && !keys.guards_game_servers())
    throw InputError{printable(*path) + ": it has no key"};
  return keys;
}

std::string load_access_key(const std::optional<std::string>& path) {
  if (!path) return variable("MUSTER_KEY").value_or("");
  return std::string{absl::StripAsciiWhitespace(read_text_file(*path, 1).text)};
}

}  // namespace muster::cli
