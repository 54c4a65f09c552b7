#include "run/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "core/text.hpp"
#include "run/control_groups.hpp"

namespace tacit {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// From a line such as "MemAvailable:  123 kB" or "inactive_file 4096".
std::optional<double> bytes_listed(const std::filesystem::path& file, const std::string& key) {
  std::ifstream entries(file);
  for (std::string line; std::getline(entries, line);) {
    if (line.starts_with(key + ':') || line.starts_with(key + ' '))
      return (line.ends_with("kB") ? 1024 : 1) * std::stod(line.substr(key.size() + 1));
  }
  return std::nullopt;
}

std::optional<double> bytes_in(const std::filesystem::path& file) {
  double bytes = 0;
  return std::ifstream(file) >> bytes ? std::optional(bytes) : std::nullopt;
}

double left_in_group(const std::filesystem::path& group) {
  const bool version_1 = bytes_in(group / "memory.limit_in_bytes").has_value();
  const std::optional<double> limit = bytes_in(group / (version_1 ? "memory.limit_in_bytes" : "memory.max"));
  if (!limit) return unlimited;
  double used = bytes_in(group / (version_1 ? "memory.usage_in_bytes" : "memory.current")).value_or(0);
  for (const std::string cache : {"active_file", "inactive_file", "slab_reclaimable"})
    used -= bytes_listed(group / "memory.stat", version_1 ? "total_" + cache : cache).value_or(0);
  return std::clamp(*limit - used, 0.0, *limit);
}

double left_in_control_groups(const std::filesystem::path& root) {
  double left = unlimited;
  for (const std::filesystem::path& group : control_groups("memory", root)) left = std::min(left, left_in_group(group));
  return left;
}

double left_under(int resource, const std::string& usage) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return std::max(0.0, static_cast<double>(limit.rlim_cur) - bytes_listed("/proc/self/status", usage).value_or(0));
}

FreeMemory lesser(const FreeMemory& a, const FreeMemory& b) { return b.bytes < a.bytes ? b : a; }

}  // namespace

std::string FreeMemory::description() const {
  return fmt::format("has {} free ({:.0f} bytes){}", format_bytes(bytes), bytes,
                     limit.empty() ? "" : " under " + limit);
}

FreeMemory free_memory_of_node(const std::filesystem::path& root) {
  return lesser({bytes_listed(root / "proc/meminfo", "MemAvailable").value_or(unlimited), ""},
                {left_in_control_groups(root), "the memory limit of the job or container"});
}

FreeMemory free_memory_of_process() {
  return lesser({left_under(RLIMIT_AS, "VmSize"), "ulimit -v"}, {left_under(RLIMIT_DATA, "VmData"), "ulimit -d"});
}

FreeMemory free_memory() { return lesser(free_memory_of_node(), free_memory_of_process()); }

double peak_memory_bytes(bool with_shared) {
  const auto listed = [](const char* key) { return bytes_listed("/proc/self/status", key).value_or(0); };
  return listed("VmHWM") - (with_shared ? 0 : listed("RssShmem"));
}

}  // namespace tacit
