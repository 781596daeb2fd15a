#pragma once

#include <optional>
#include <string>
#include <vector>

#include "traffic/sample.hpp"

namespace muster::cli {

/// The texts are those of the flags, and go into the recipe.
struct GenerateArguments {
  std::optional<std::string> config;
  std::string output = "-";
  Recipe recipe;
  std::optional<std::string> ratings;
  std::optional<std::string> parties;
  std::optional<std::string> modes;
  std::optional<std::string> roles;
  std::vector<std::string> attributes;
};

/// `muster generate`. Throws InputError for bad input.
void generate(const GenerateArguments& arguments);

}  // namespace muster::cli
