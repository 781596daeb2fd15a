#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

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

/// What is valid, but can hardly be meant. Each is safe to print.
[[nodiscard]] std::vector<std::string> doubts_about(const Rules& rules);

}  // namespace muster::cli
