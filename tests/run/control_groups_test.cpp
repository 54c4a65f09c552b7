#include "run/control_groups.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>

#include "io/files.hpp"

namespace tacit {
namespace {

class ControlGroups : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(system); }

  void write(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories((system / name).parent_path());
    replace_file(system / name, text);
  }

  std::filesystem::path system = fmt::format("{}/tacit-groups-{}", testing::TempDir(), getpid());
};

TEST_F(ControlGroups, TheTightestQuotaOfAllAncestorsCounts) {
  write("proc/self/cgroup", "0::/pod/job/task\n");
  write("sys/fs/cgroup/pod/job/task/cpu.max", "max 100000\n");
  EXPECT_TRUE(std::isinf(processor_quota(system).cores));
  write("sys/fs/cgroup/pod/job/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/pod/cpu.max", "125000 50000\n");
  EXPECT_EQ(processor_quota(system).cores, 2.5);
  EXPECT_EQ(processor_quota(system).group, system / "sys/fs/cgroup/pod");
}

TEST_F(ControlGroups, AContainerOfVersionOneSeesItsOwnGroupAtTheTop) {
  write("proc/self/cgroup", "3:cpuset:/box\n2:cpu,cpuacct:/box\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_TRUE(std::isinf(processor_quota(system).cores));
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(processor_quota(system).cores, 3);
}

}  // namespace
}  // namespace tacit
