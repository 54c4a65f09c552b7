#include "run/control_groups.hpp"

#include <fstream>

namespace tacit {

namespace fs = std::filesystem;

// Each line reads NUMBER:CONTROLLER,...:GROUP, with no controller in version 2.
std::vector<fs::path> control_groups(const std::string& controller, const fs::path& system) {
  std::vector<fs::path> folders;
  std::ifstream lines(system / "proc/self/cgroup");
  for (std::string number, controllers, name;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, name);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const fs::path top = system / "sys/fs/cgroup" / controllers;
    for (fs::path group = fs::path(name).relative_path(); !group.empty(); group = group.parent_path())
      folders.push_back(top / group);
    folders.push_back(top);
  }
  return folders;
}

ProcessorQuota processor_quota(const fs::path& system) {
  ProcessorQuota tightest;
  for (const fs::path& group : control_groups("cpu", system)) {
    double time = 0;
    double period = 0;
    if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
      std::ifstream(group / "cpu.cfs_quota_us") >> time;
      std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    if (time > 0 && time / period < tightest.cores) tightest = {time / period, group};
  }
  return tightest;
}

}  // namespace tacit
