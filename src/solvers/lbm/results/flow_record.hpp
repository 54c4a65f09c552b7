#pragma once

#include "run/cycle_counter.hpp"
#include "run/sample_record.hpp"
#include "solvers/lbm/results/probes_and_loads.hpp"

namespace tacit::lbm {

/// What the samples of the bodies and probes add up to, in memory that does not grow with their number.
/// Its times are steps. With fewer than two samples it has no means.
class FlowRecord {
 public:
  explicit FlowRecord(const FlowCase& flow);

  /// At most, while a checkpoint is written.
  static double bytes(const FlowCase& flow);

  void add(double step, const Loads& loads, std::span<const PointValue> probes);
  void start_at(double step);

  bool empty() const { return samples_.empty(); }
  std::optional<TimeWindow> window() const { return samples_.window(); }

  struct OfBody {
    ForceTorque mean;
    double mean_drag;
    double mean_lift;
    double max_drag;
    double max_lift;
    std::optional<double> frequency;  ///< Of the lift.
  };
  std::optional<OfBody> body(std::size_t body) const;
  std::optional<PointValue> probe(std::size_t probe) const;
  double lost_mass() const;
  /// Of a body that moves, if there is a window.
  double power(std::size_t body) const;

  // The largest of the components' drifts.
  double drift_of_force(std::size_t body) const { return largest_drift(first_of_body(body)); }
  double drift_of_velocity(std::size_t probe) const { return largest_drift(first_of_probe(probe)); }
  double drift_of_pressure(std::size_t probe) const { return samples_.drift(first_of_probe(probe) + 3); }

  void add_notes(Json& notes) const;
  void resume(const Json& notes);

 private:
  // A sample has each body's drag and lift, then each body's force and torque, each probe's velocity and pressure,
  // the lost mass, and any powers.
  static std::size_t drag_of(std::size_t body) { return 2 * body; }
  static std::size_t lift_of(std::size_t body) { return 2 * body + 1; }
  std::size_t first_of_body(std::size_t body) const { return 2 * flow_->bodies.size() + 6 * body; }
  std::size_t first_of_probe(std::size_t probe) const { return first_of_body(flow_->bodies.size()) + 4 * probe; }

  Point mean_vector(std::size_t first) const;
  double largest_drift(std::size_t first) const;
  double noise(std::size_t body) const;
  void add_listed_samples(const Json& notes);

  const FlowCase* flow_;
  SampleRecord samples_;
  std::vector<CycleCounter> lift_cycles_;
};

}  // namespace tacit::lbm
