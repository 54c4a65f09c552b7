#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace tacit {

/// The list of a run's snapshots and their times, as ParaView reads it. It grows in place, so that a snapshot costs
/// the same however many came before.
class SnapshotSeries {
 public:
  /// Writes it afresh, with the snapshots that an earlier start left beside it, by rising step.
  SnapshotSeries(const std::filesystem::path& path, const std::vector<std::string>& earlier_files);

  /// Passes over the file that it lists last, which a resumed run writes again.
  void add(const std::string& file, double time);

 private:
  std::string entry(const std::string& file, double time);

  std::string last_file_;
  std::optional<TextFile> text_;
};

}  // namespace tacit
