#include "run/memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace tacit {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// From a line such as "MemAvailable:  123 kB".
std::optional<double> kilobyte_entry(const char* file, const std::string& key) {
  std::ifstream entries(file);
  for (std::string line; std::getline(entries, line);) {
    if (line.starts_with(key + ":")) return 1024 * std::stod(line.substr(key.size() + 1));
  }
  return std::nullopt;
}

/// Batch schedulers and containers set a limit on the process's group, or on one above it.
double control_group_limit() {
  double limit = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool version_1 = line.find(":memory:") != std::string::npos;
    if (!version_1 && !line.starts_with("0::")) continue;
    const std::filesystem::path root = version_1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (auto group = std::filesystem::path(line.substr(line.rfind(':') + 1)).relative_path();;
         group = group.parent_path()) {
      double bytes = 0;
      if (std::ifstream(root / group / (version_1 ? "memory.limit_in_bytes" : "memory.max")) >> bytes)
        limit = std::min(limit, bytes);
      if (group.empty()) break;
    }
  }
  return limit;
}

}  // namespace

double available_memory_bytes() {
  return std::min(kilobyte_entry("/proc/meminfo", "MemAvailable").value_or(unlimited), control_group_limit());
}

double peak_memory_bytes() { return kilobyte_entry("/proc/self/status", "VmHWM").value_or(0); }

}  // namespace tacit
