#pragma once

#include <string>

namespace muster::cli {

/// `muster import flexmatch`. Throws InputError if a hard rule does not carry over.
void import_flexmatch(const std::string& path);

}  // namespace muster::cli
