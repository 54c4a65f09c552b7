#pragma once

#include <string>
#include <utility>
#include <vector>

#include "run/solver.hpp"
#include "solvers/lbm/results/fields.hpp"
#include "solvers/lbm/results/flow_monitor.hpp"
#include "solvers/lbm/results/flow_record.hpp"
#include "solvers/lbm/results/moving_loads.hpp"
#include "solvers/lbm/results/schedule.hpp"
#include "solvers/lbm/results/surfaces.hpp"
#include "solvers/lbm/results/throughflow.hpp"

namespace tacit::lbm {

/// What a run reports about its flow: the history, the lines, and the results with their means over time.
class Measurements {
 public:
  Measurements(const FlowCase& flow, const FlowOutput& output, const Schedule& schedule, Hierarchy& hierarchy,
               Coupling& coupling, const Communicator& ranks);

  FieldOffsets field_offsets(Index step);
  Index next_observation(Index step) const;
  bool queue_observation(Index step, bool has_row);
  bool observe(Index step);
  std::vector<std::pair<std::string, double>> history_row(Index step);
  std::vector<Table> lines(Index step);
  void write_surfaces(Index step, const Surfaces::Writer& take, const std::optional<WallHeat>& heat) {
    surfaces_.write(step, surface_offsets(step), take, heat);
  }
  Json results(Index step);
  std::vector<Check> checks(Index step);

  void add_state(std::span<const LevelArrays> levels, std::vector<GlobalArray>& arrays) {
    surfaces_.add_state(levels, arrays);
  }
  Json notes(Index step);
  /// Returns a warning if means cannot cover the window that the case asks for.
  std::optional<std::string> resume(Index step, const Json& notes, bool same_physics, double step_ratio);

 private:
  bool sample_due(Index step) const { return schedule_.sample_due(step, first_sampled_step()); }
  Index first_sampled_step() const { return std::max(flow_.timetable.first_averaged_step, physics_since_); }
  bool field_sample_due(Index step) const;
  /// Of so many samples of the mean fields up to this step, in steps.
  std::optional<TimeWindow> field_window(Index step, Index samples) const;
  /// For the sample of the mean fields that is due at this step, unless it has been taken.
  MeanSteps claim_field_sample(Index step);
  std::vector<PointValue> probe_values(Index step);
  void add_sample(Index step, FlowRecord& record);
  FlowRecord record_until(Index step);
  double drift_of_means(const FlowRecord& record) const;
  std::optional<std::string> resume_mean_fields(Index step, const Json& notes);
  /// What the pressure has beyond the lattice's own and the datum at the start.
  double pressure_offset(Index step);
  Surfaces::Offsets surface_offsets(Index step);
  const Loads& loads(Index step);
  void couple_openings(Index step);
  Json to_json(Point vector) const;
  double volume_of(std::size_t body) const;
  void check_conductors(std::vector<Check>& checks) const;
  Json body_results(std::size_t body, const ForceTorque& load, const FlowRecord& record) const;
  Json probe_results(std::size_t probe, const PointValue& value, const FlowRecord& record) const;
  double coefficient(double force) const;

  const FlowCase& flow_;
  Schedule schedule_;
  Hierarchy& hierarchy_;
  Coupling& coupling_;
  const Communicator& ranks_;
  PointProbes probes_;
  Sampler sampler_;
  FlowMonitor monitor_;
  std::vector<WettedSurface> wetted_;
  MovingLoads moving_;
  Throughflow throughflow_;
  Surfaces surfaces_;
  /// Means have samples of their own, so that they do not depend on how often the history is written.
  /// The root rank alone keeps them.
  FlowRecord record_;
  Index physics_since_ = 0;  ///< The step of the last resume that changed them.
  Index resumed_step_ = -1;
  Index field_samples_ = 0;
  MeanSteps field_steps_;
  Index last_field_step_ = -1;                  ///< On a GPU, it may be ahead of the count.
  double mean_pressure_offset_ = 0;             ///< Over those.
  std::pair<Index, Loads> last_loads_{-1, {}};  ///< And their step.
};

}  // namespace tacit::lbm
