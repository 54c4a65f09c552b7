#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "run/run_output.hpp"
#include "run/summary.hpp"

namespace tacit {

/// A run's checkpoints. All ranks make each call together.
class Checkpoints {
 public:
  Checkpoints(RunOutput& output, const CasePlan& plan, Warnings& warnings, const Communicator& world);

  /// For a resume. Returns the timetable to go on with, which keeps the defaults of the first start.
  /// Refuses a case that the newest legible checkpoint cannot bear.
  Timetable look_for_earlier();

  /// Loads the newest checkpoint that is whole, if any was found, and warns of each that is not. Refuses if none is.
  std::optional<RunRecord> restore(Solver& solver, const Timetable& timetable);

  /// Only when the new one is safe are the others removed, apart from the last good one.
  void save(Solver& solver, const RunRecord& record, const Timetable& timetable);

 private:
  /// Whether `read` gets through on all ranks. If not, the newest candidate is dropped with a warning.
  bool survives(const std::function<void()>& read);
  bool load(const std::vector<GlobalArray>& arrays);
  std::filesystem::path newest() const { return output_.path() / candidates_.back(); }

  RunOutput& output_;
  const CasePlan& plan_;
  Warnings& warnings_;
  const Communicator& world_;
  std::vector<std::string> candidates_;  ///< Oldest first.
  std::vector<std::string> kept_;
};

}  // namespace tacit
