#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

namespace muster::net {

/// In a process group of its own, with our output and none of our other descriptors or signal
/// settings. It has `variables` as NAME=VALUE, and those of ours that do not start with "MUSTER_".
/// Throws `std::system_error`.
[[nodiscard]] pid_t start_process(std::vector<std::string> arguments,
                                  std::vector<std::string> variables);
[[nodiscard]] bool has_exited(pid_t child);
void signal_group(pid_t child, int signal);
/// Returns its status, as `waitpid` has it.
int kill_and_reap(pid_t child);

/// Gives a forked function's bytes once they are there. Throws `std::runtime_error` if its process
/// has failed. Destroying it ends that process.
using ForkedResult = std::function<std::optional<std::string_view>()>;
/// Runs a function in a copy of this process, which sees its memory as it is now. The function must
/// take no lock that another thread might hold, except the allocator's. Throws `std::system_error`.
[[nodiscard]] ForkedResult run_forked(const std::function<std::string()>& function);

}  // namespace muster::net
