// The files stand in for the kernel's, as a test cannot give itself a control group.

#include "files/cpu_quota.hpp"

#include <fstream>
#include <map>

#include <gtest/gtest.h>
#include <unistd.h>

namespace muster::test {
namespace {

std::optional<std::size_t> quota_with(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root =
      testing::TempDir() + "muster-quota-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    create_directories((root / name).parent_path());
    std::ofstream{root / name} << text;
  }
  const std::optional<std::size_t> quota = cli::cpu_quota(root);
  remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfAllGroupsAboveTheProcess) {
  EXPECT_EQ(
      quota_with({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "150000 100000\n"}}),
      2U);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/pod/box\n"},
                        {"sys/fs/cgroup/pod/cpu.max", "300000 100000\n"},
                        {"sys/fs/cgroup/pod/box/cpu.max", "max 100000\n"}}),
            3U);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:memory:/a\n4:cpu,cpuacct:/docker/a\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
            1U);
}

TEST(CpuQuota, IsNoneWithoutALimit) {
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "4:cpu:/\n0::/\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
                        {"sys/fs/cgroup/cpu.max", "max 100000\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace muster::test
