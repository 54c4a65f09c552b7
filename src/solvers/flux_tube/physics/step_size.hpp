// What kernels need to know of the step's size.
#pragma once

#include <limits>

#include "core/vec3.hpp"

namespace tacit::flux_tube {

/// The fastest rates of the equations. Those of all terms add up.
/// This bound on the step is Tacit's own.
struct Rates {
  static constexpr double fastest_oscillation = 2.83;  ///< That a unit step can follow.

  double oscillation;
  double damping;

  /// The Runge-Kutta method's stable region holds the half-disc of radius 2.6. It reaches 2.83 along one axis and 2.78
  /// along the other.
  TACIT_HD double safe_step() const { return 2.6 / std::sqrt(oscillation * oscillation + damping * damping); }
  double longest_step() const { return 1 / std::hypot(oscillation / fastest_oscillation, damping / 2.78); }
};

/// A ky takes `taken` of every `of` steps of the run, evenly spread, and each is longer to make up for it.
/// One that has converged takes none.
struct Subcycle {
  Index taken = 1;
  Index of = 1;

  TACIT_HD bool moves_in(Index step) const { return taken == of || (taken > 0 && step * taken % of < taken); }
  TACIT_HD double stretch() const { return taken == of ? 1 : static_cast<double>(of) / static_cast<double>(taken); }
  Index steps_after(Index step) const { return step * taken / of; }
};

/// Kept where the kernels are, so that an adapting step needs no word from the host.
struct Clock {
  double time = 0;
  double previous_time = 0;
  double step = 0;
  double longest_step = std::numeric_limits<double>::max();  ///< That the splitting of strong collisions allows.
};

}  // namespace tacit::flux_tube
