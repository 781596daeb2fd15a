#pragma once

#include <string>
#include <vector>

namespace muster::cli {

/// `muster selftest`: checks the policy of each shared library, or without any the built-in one.
/// Throws InputError if one cannot be loaded, and `std::runtime_error` if a check fails.
void selftest(const std::vector<std::string>& plugins);

}  // namespace muster::cli
