#pragma once

#include <complex>
#include <span>

#include "comm/communicator.hpp"
#include "global/global_case.hpp"
#include "run/json.hpp"

namespace tacit::global {

/// Follows one mode of the potential, and fits exp(−iωt + γt) to it.
class ModeWatch {
 public:
  ModeWatch(const GlobalCase& plasma, Mode mode) : plasma_(plasma), mode_(mode) {}

  const Mode& mode() const { return mode_; }

  /// Takes its part out of the potential, of which each rank of the group has some planes, as [φ][r][θ].
  void look(std::span<const double> potential, Range planes, const Communicator& group);
  /// The root mean square of the coefficient of exp(i(mθ + nφ)): on each surface, and over the cross-section.
  std::vector<double> amplitudes() const;
  double amplitude() const;

  /// Adds the last look to the samples, unless the step has one. The phase must turn by less than π in between.
  void sample(Index step);

  /// From the samples since this step. A mode with n = 0 and no m, or m = 0, is real and has no frequency here.
  Json result(Index first_step) const;

  Json notes() const;
  void resume(const Json& notes);

 private:
  using Shape = std::vector<std::complex<double>>;

  /// The coefficient of exp(imθ).
  Shape along_radius(const Shape& plane) const;
  /// The mean of conj(a) b over the cross-section.
  std::complex<double> overlap(const Shape& a, const Shape& b) const;

  const GlobalCase& plasma_;
  Mode mode_;
  Shape shape_;  ///< By r, and without an m also by θ.
  Shape sampled_shape_;
  std::vector<double> steps_;
  std::vector<double> log_amplitudes_;
  std::vector<double> phases_;
};

}  // namespace tacit::global
