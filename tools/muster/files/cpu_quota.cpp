#include "files/cpu_quota.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include <absl/strings/str_split.h>

namespace muster::cli {
namespace {

// No limit is "max" in version 2, and -1 in version 1.
std::optional<std::size_t> quota_of_group(const std::filesystem::path& group) {
  long long quota_us = 0;
  long long period_us = 0;
  if (std::ifstream both{group / "cpu.max"}; both) {
    both >> quota_us >> period_us;
  } else {
    std::ifstream{group / "cpu.cfs_quota_us"} >> quota_us;
    std::ifstream{group / "cpu.cfs_period_us"} >> period_us;
  }
  if (quota_us <= 0 || period_us <= 0) return std::nullopt;
  return static_cast<std::size_t>((quota_us + period_us - 1) / period_us);
}

}  // namespace

// Each group above the process's limits it too. In a container, the top one is the container's own.
std::optional<std::size_t> cpu_quota(const std::filesystem::path& root) {
  std::optional<std::size_t> least;
  std::ifstream groups{root / "proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() < 3) continue;
    const std::filesystem::path mount = root / "sys/fs/cgroup" / parts[1];
    for (std::filesystem::path group = std::filesystem::path{parts[2]}.relative_path();;
         group = group.parent_path()) {
      if (const auto quota = quota_of_group(mount / group))
        least = std::min(*quota, least.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace muster::cli
