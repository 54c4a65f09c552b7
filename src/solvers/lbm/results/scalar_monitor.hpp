#pragma once

#include "run/json.hpp"
#include "solvers/lbm/results/steadiness.hpp"
#include "solvers/lbm/step/carried_scalar.hpp"

namespace tacit::lbm {

/// One scalar at one step, in the case's units.
struct ScalarState {
  double lowest;  ///< In the fluid, as are the next two.
  double highest;
  double average;
  double total;  ///< With what the solids hold.

  struct AtBoundary {
    double flow;                 ///< Inwards.
    std::optional<double> bulk;  ///< The value of the fluid that passes, if any does.
  };
  std::vector<AtBoundary> boundaries;
  struct InBody {
    double volume = 0;
    double average = 0;
    double highest = 0;
  };
  std::vector<InBody> bodies;  ///< Empty unless one conducts.

  double gain;      ///< What the fluid and the solids store, in a unit of time.
  double turnover;  ///< What passes through them, to measure that by.
  double returned;  ///< What is given back to the fluid.

  /// In a closed box, what is still to be given back shows at once: so much for each unit of room().
  double shown_return;
  double shown(double value) const { return value + shown_return * room(value, lowest, highest); }
};

/// Monitors one scalar: its totals, its balance, what it has lost, and whether it has become steady. All ranks make
/// each call together.
class ScalarMonitor {
 public:
  ScalarMonitor(CarriedScalar& carried, const ScalarCells& cells);

  CarriedScalar& carried() const { return carried_; }
  /// At a check of the flow. Returns how stiff the scalar is.
  double check(Index step);
  /// The scalar must be at this step.
  const ScalarState& state(Index step);

  double distance_from_steady() const { return steadiness_.distance(); }
  Index mean_samples() const { return mean_samples_; }

  Json notes() const;
  void resume(const Json& notes, bool same_physics);

 private:
  /// Returns the value of the fluid that leaves, if any does.
  std::optional<double> measure(Index step, const ScalarSums& sums, double debt);
  std::optional<double> measure_boundaries(Index step);
  void measure_solids();
  void plan_return(const ScalarSums& sums, std::optional<double> leaving);

  CarriedScalar& carried_;
  const Scalar& scalar_ = carried_.scalar();
  const FlowCase& flow_;
  const Communicator& ranks_;
  double volume_ = 0;
  bool is_closed_ = true;
  double constant_from_;

  double debt_ = 0;  ///< Lost up to the last check, and not given back by then.
  double widest_range_ = 0;
  Steadiness steadiness_;
  Index mean_samples_ = 0;
  Index first_mean_step_ = 0;
  Index measured_step_ = -1;
  ScalarState state_{};
};

}  // namespace tacit::lbm
