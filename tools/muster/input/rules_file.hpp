#pragma once

#include <optional>
#include <span>
#include <string>

#include "input/text_file.hpp"
#include "muster/rules.hpp"

namespace muster::cli {

[[nodiscard]] TextFile read_rules_file(const std::string& path);

/// The rules in a file, or without one the default modes, with the plug-ins of the shared libraries
/// at `plugins`. Those stay loaded. Throws InputError if any of it cannot be used.
[[nodiscard]] Rules load_rules(const std::optional<std::string>& path,
                               std::span<const std::string> plugins);
void add_plugins(std::span<const std::string> plugins, Rules& rules);

}  // namespace muster::cli
