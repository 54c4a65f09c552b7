#pragma once

#include "io/snapshot.hpp"
#include "run/sample_record.hpp"
#include "run/solver.hpp"
#include "solvers/lbm/case/flow_output.hpp"
#include "solvers/lbm/results/scalar_fields.hpp"
#include "solvers/lbm/results/wall_heat.hpp"
#include "solvers/lbm/step/scalar_transport.hpp"

namespace tacit::lbm {

/// What a run reports about its scalars. Each function adds to what the flow has. All ranks make each call together.
class ScalarResults {
 public:
  explicit ScalarResults(ScalarTransport& transport);

  /// Returns whether all scalars are steady, at a check.
  bool observe(Index step);

  void add_columns(Index step, std::vector<std::pair<std::string, double>>& row);
  /// To the table of each line.
  void add_to_lines(Index step, std::vector<Table>& tables);
  void add_results(Index step, Json& results);
  void add_checks(Index step, std::vector<Check>& checks);
  // These can be read until the next step.
  std::vector<GlobalArray> present_fields(const LevelArrays& level, Index step);
  void add_fields(std::span<const LevelArrays> levels, Index step, const FlowOutput& output, Snapshot& snapshot);
  /// None without a temperature.
  std::optional<WallHeat> wall_heat(Index step);

  void add_state(std::span<const LevelArrays> levels, std::vector<GlobalArray>& arrays);
  void add_notes(Json& notes) const;
  void resume(Index step, const Json& notes, bool same_physics);

 private:
  struct Watched {
    ScalarMonitor monitor;
    SampleRecord record{0, 128};
  };
  /// A number for the history and the results.
  struct Entry {
    std::string group;
    std::string owner;
    std::string name;
    double value;
    bool has_mean = true;
  };
  /// What a record has before the entries.
  enum Recorded { gain, turnover, returned, first_entry };

  const ScalarState& state(Watched& scalar, Index step);
  std::vector<Entry> entries(Watched& scalar, Index step);
  void add_sample(Watched& scalar, Index step, SampleRecord& record);
  SampleRecord record_until(Watched& scalar, Index step);

  ScalarTransport& transport_;
  const FlowCase& flow_ = transport_.cells().flow;
  ScalarProbes probes_;
  std::vector<Watched> watched_;
  Index resumed_step_ = -1;
};

}  // namespace tacit::lbm
