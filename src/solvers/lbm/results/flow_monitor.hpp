#pragma once

#include "engine/comm/communicator.hpp"
#include "run/sample_record.hpp"
#include "solvers/lbm/results/accuracy.hpp"
#include "solvers/lbm/results/sampler.hpp"
#include "solvers/lbm/results/steadiness.hpp"

namespace tacit::lbm {

/// Means over the box, in the case's units.
struct Totals {
  double mass_drift;
  double kinetic_energy;
  Point mean_velocity;
};

/// Interpolated links and moving faces lose or gain a little mass, and without an open face nothing makes up for it.
bool must_keep_mass(const FlowCase& flow);

/// Monitors the whole flow: its totals, whether it has diverged, and whether it has become steady.
/// All ranks call it together, and all get the same RunError if it has diverged.
class FlowMonitor {
 public:
  FlowMonitor(const FlowCase& flow, Hierarchy& hierarchy, Sampler& sampler, const Communicator& ranks);

  static Index next_check(Index step);
  static bool check_due(Index step);
  /// Whether the check at this step needs the change in velocity.
  bool compares(Index step) const;
  bool keeps_mass() const { return keeps_mass_; }
  /// Makes the checks that are due.
  void check(Index step);
  Totals totals(Index step);
  /// The volume that the fluid holds beyond its own, by its δρ.
  double compression(Index step);

  /// The δρ that a closed box has gained through its walls and still holds. Since a uniform δρ moves nothing, what is
  /// reported takes it off at once, and the state gives it back only before it could cost digits.
  double excess(Index step);

  bool is_steady() const { return flow_.steady_distance && steadiness_.distance() <= *flow_.steady_distance; }
  /// All but the walls' losses and the drift of the bodies' and probes' means.
  FlowStatistics statistics(Index step);

  void add_notes(Json& notes) const;
  void resume(const Json& notes, bool same_physics, double step_ratio);
  /// Counts the mass from this step on.
  void restart_mass(Index step);

 private:
  /// Over all levels and ranks, with each cell counting by its volume.
  struct FlowSums {
    std::array<double, CellSums::sum_count> sums{};
    double top_speed_squared = 0;  ///< Of this rank,
    Point fastest_place;           ///< and where.
  };

  /// What is recorded at each check: the top speed, and the sums of speed squared and of δρ.
  enum Monitored { top_speed, speeds_squared, mass };

  SampleRecord::Values monitored_values() const;
  /// A sum of squared speeds that counts as none.
  double at_rest() const;
  void sum_cells(Index step, bool compare);
  [[noreturn]] void report_divergence(const FlowSums& found, Index step) const;
  Point fastest_place_of_all(const FlowSums& found) const;
  double sum(CellSums::Sum which) const { return sums_.sums[which]; }

  const FlowCase& flow_;
  Hierarchy& hierarchy_;
  Sampler& sampler_;
  const Communicator& ranks_;
  double fluid_volume_ = 0;
  bool keeps_mass_;
  double initial_density_sum_ = 0;
  Steadiness steadiness_;
  SampleRecord monitored_{1, 512};       ///< Since the means began.
  std::array<double, 2> last_speeds_{};  ///< The top speeds at the last two health checks.
  FlowSums sums_;                        ///< The last sound ones.
  Index summed_step_ = -1;
};

}  // namespace tacit::lbm
