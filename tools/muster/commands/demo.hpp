#pragma once

#include "muster/types.hpp"

namespace muster::cli {

struct DemoArguments {
  Duration game_time = std::chrono::seconds{8};
  bool as_json = false;  ///< Then the story goes to standard error.
};

void demo(const DemoArguments& arguments);

}  // namespace muster::cli
