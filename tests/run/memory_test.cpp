#include "run/memory.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace tacit {
namespace {

/// The files of a machine with 8 GB free.
class FreeMemoryOfNode : public testing::Test {
 protected:
  void SetUp() override { write("proc/meminfo", "MemTotal:  9000000 kB\nMemAvailable:  7812500 kB\n"); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text;
  }
  double bytes() const { return free_memory_of_node(root_).bytes; }

 private:
  std::filesystem::path root_ = std::filesystem::temp_directory_path() / ("tacit-memory-" + std::to_string(getpid()));
};

TEST_F(FreeMemoryOfNode, IsWhatTheTightestGroupHasLeftBesideItsCache) {
  write("proc/self/cgroup", "0::/job:7/step\n");
  write("sys/fs/cgroup/job:7/step/memory.max", "max\n");
  EXPECT_EQ(bytes(), 8e9);
  write("sys/fs/cgroup/job:7/memory.max", "1000\n");
  write("sys/fs/cgroup/job:7/memory.current", "900\n");
  write("sys/fs/cgroup/job:7/memory.stat",
        "anon 300\nfile 580\nshmem 80\ninactive_file 400\nactive_file 100\nslab_reclaimable 20\n");
  EXPECT_EQ(bytes(), 620);
}

TEST_F(FreeMemoryOfNode, KnowsTheFirstVersionOfControlGroups) {
  write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n0::/\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "900\n");
  write("sys/fs/cgroup/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 400\ntotal_active_file 100\n");
  EXPECT_EQ(bytes(), 600);
}

}  // namespace
}  // namespace tacit
