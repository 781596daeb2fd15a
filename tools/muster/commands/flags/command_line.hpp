#pragma once

namespace muster::cli {

/// Runs the command that the arguments name. False for bad usage, which it has reported.
[[nodiscard]] bool run_command(int argc, char** argv);

}  // namespace muster::cli
