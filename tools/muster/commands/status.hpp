#pragma once

#include "remote/connect.hpp"

namespace muster::cli {

void status(const Remote& remote, bool as_json);

}  // namespace muster::cli
