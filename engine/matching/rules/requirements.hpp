#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "muster/rules.hpp"

namespace muster::matching {

/// Collects the first requirement that fails.
struct Requirements {
  void require(bool holds, const std::string& key, std::string_view requirement) {
    if (holds || error) return;
    const std::string where = mode.empty() ? "" : "mode \"" + mode + "\": ";
    error = {
        .message = where + key + " must " + std::string{requirement}, .mode = mode, .key = key};
  }

  std::string mode{};  ///< Empty for keys of no one mode.
  std::optional<RulesError> error{};
};

}  // namespace muster::matching
