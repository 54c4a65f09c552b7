// Batch schedulers and containers set their limits on a process's control group, or on one above it.
#pragma once

#include <filesystem>
#include <limits>
#include <string>
#include <vector>

namespace tacit {

/// The folders of this process's groups and their ancestors, in version 2 and in version 1 of a controller.
/// `system` stands for the root of the file system.
std::vector<std::filesystem::path> control_groups(const std::string& controller,
                                                  const std::filesystem::path& system = "/");

struct ProcessorQuota {
  double cores = std::numeric_limits<double>::infinity();
  std::filesystem::path group;  ///< All its processes share them.
};

/// The tightest.
ProcessorQuota processor_quota(const std::filesystem::path& system = "/");

}  // namespace tacit
