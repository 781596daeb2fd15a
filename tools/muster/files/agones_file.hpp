#pragma once

#include <string>
#include <vector>

#include "server/config/settings.hpp"

namespace muster::cli {

/// The `[[fleets]]` of a TOML file. What one leaves out comes from the top of the file, or else
/// from `defaults`. Throws InputError.
[[nodiscard]] std::vector<net::AgonesFleet> read_agones_file(const std::string& path,
                                                             net::AgonesFleet defaults);

}  // namespace muster::cli
