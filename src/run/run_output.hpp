#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "graph/trace.hpp"
#include "io/files.hpp"
#include "run/case_plan.hpp"
#include "run/output_folder.hpp"

namespace tacit {

/// Writes the files of a run. All ranks make each call together.
class RunOutput {
 public:
  /// Checks the folder and leaves it as it is.
  RunOutput(std::filesystem::path folder, bool force, const CasePlan& plan, const Communicator& world);

  /// Clears away an earlier run's files, and writes case.toml.
  void start();

  void write_history(Index step, const std::vector<std::pair<std::string, double>>& row);
  void write_fields(Index step, const Snapshot& snapshot);
  void write_table(const Table& table);
  void write_trace(const Trace& trace);
  void write_summary(const Json& summary);

 private:
  std::filesystem::path path_;
  const CasePlan& plan_;
  const Communicator& world_;
  // The root rank alone has these.
  std::optional<OutputFolder> folder_;
  std::optional<TextFile> history_;
  std::vector<std::string> series_entries_;
};

}  // namespace tacit
