#pragma once

#include <optional>
#include <span>
#include <string>

#include "muster/rules.hpp"

namespace muster::cli {

struct RulesFile {
  Rules rules;
  std::string text{};  ///< Empty without a file.
};

/// The rules in a file, or without one the default modes, with the plug-ins of the shared libraries
/// at `plugins`. Those stay loaded. Throws InputError if any of it cannot be used.
[[nodiscard]] RulesFile load_rules_file(const std::optional<std::string>& path,
                                        std::span<const std::string> plugins);
void add_plugins(std::span<const std::string> plugins, Rules& rules);

}  // namespace muster::cli
