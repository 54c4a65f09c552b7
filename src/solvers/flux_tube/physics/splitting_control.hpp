#pragma once

#include <algorithm>

#include "solvers/flux_tube/physics/time_steps.hpp"

namespace tacit::flux_tube {

/// Collisions are stable at any step, but splitting them off errs by about (ν Δt)² of what they dissipate. Whether that
/// matters depends on the turbulence, so an adapting step is shortened only once its balance of free energy shows it.
/// Tacit's own rule.
class SplittingControl {
 public:
  /// The last of so many is measured.
  static constexpr Index steps_between_looks = 16;

  SplittingControl(const TubeCase& tube, const TimeSteps& timing)
      : shortest_(std::max(harmless_product / tube.deflection_rate(), timing.step / most_shortening)),
        is_needed_(timing.timetable.adaptive && shortest_ < timing.step) {}

  bool is_needed() const { return is_needed_; }

  /// `error` is the remainder of the last step's balance, over its largest term.
  Clock adjusted(Clock clock, double error) const {
    const double taken = clock.time - clock.previous_time;
    const double suitable = taken * std::clamp(std::sqrt(tolerance / error), 0.25, 1.25);
    if (error <= tolerance) {
      clock.longest_step = std::max(clock.longest_step, suitable);
    } else if (taken > shortest_) {
      clock.longest_step = std::max(shortest_, suitable);
    }
    clock.step = std::min(clock.step, clock.longest_step);
    return clock;
  }

 private:
  static constexpr double tolerance = 3e-4;
  /// Of the rate of deflection and the step. Below it, a remainder has other causes.
  static constexpr double harmless_product = 0.05;
  static constexpr double most_shortening = 32;

  double shortest_;
  bool is_needed_;
};

}  // namespace tacit::flux_tube
