#pragma once

#include <optional>
#include <string>

#include "server/config/access_keys.hpp"

namespace muster::cli {

/// An environment variable, unless it is unset or empty.
[[nodiscard]] std::optional<std::string> variable(const char* name);

/// A server's keys, from a file and the environment. Throws InputError, which never quotes one.
[[nodiscard]] net::AccessKeys load_keys(const std::optional<std::string>& path);
/// A client's key: all of a file, or else MUSTER_KEY.
[[nodiscard]] std::string load_access_key(const std::optional<std::string>& path);

}  // namespace muster::cli
