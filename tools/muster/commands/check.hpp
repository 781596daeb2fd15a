#pragma once

#include <string>
#include <vector>

namespace muster::cli {

struct CheckArguments {
  std::vector<std::string> configs;
  std::vector<std::string> plugins;
};

/// `muster check`. Throws InputError at the first file that cannot be used.
void check(const CheckArguments& arguments);

}  // namespace muster::cli
