#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace muster::cli {

/// The cores' worth of time that this process's control groups allow, rounded up. Empty if they set
/// no limit. `root` stands for "/".
[[nodiscard]] std::optional<std::size_t> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace muster::cli
