#pragma once

#include <map>
#include <string>
#include <vector>

#include "files/text_file.hpp"
#include "muster/rules.hpp"

namespace muster::cli::flexmatch {

/// A rule set as one mode.
struct Translation {
  ModeRules mode{};
  /// Where each part came from, by a key such as "base_ping", "bounds.NAME" or "dimensions.0".
  std::map<std::string, std::string> comments{};
  /// Of what is no hard rule, and did not carry over as it was.
  std::vector<std::string> notices{};
};

/// Throws InputError, which names the rule, unless every hard rule carries over exactly.
[[nodiscard]] Translation translate(const TextFile& file);

/// A rules file with that mode, and with the comments and notices.
[[nodiscard]] std::string to_toml(const Translation& translation);

}  // namespace muster::cli::flexmatch
