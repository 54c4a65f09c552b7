#pragma once

#include <complex>
#include <optional>
#include <span>
#include <vector>

#include "run/json.hpp"

namespace tacit::flux_tube {

/// Follows φ(z) of one linear mode, and tells when it has become an eigenmode exp(σ t).
class EigenvalueWatch {
 public:
  using Number = std::complex<double>;

  /// `elapsed` is the mode's time since the shape before, and must be below half a period. Once `averaging`, the
  /// samples also count towards the mean that stands in for an eigenvalue that never settles.
  void look(std::span<const Number> shape, double elapsed, bool averaging, double tolerance);
  /// The state has been multiplied by this.
  void rescale(double factor);
  void restart_average();

  bool converged() const { return converged_; }
  /// Of the last two shapes.
  Number latest() const { return latest_; }
  /// None with too few samples.
  std::optional<Number> eigenvalue() const;

  Json to_json() const;
  static EigenvalueWatch from_json(const Json& json);

 private:
  std::vector<Number> shape_;
  Number latest_;
  Number candidate_;  ///< That σ has stayed near for `steady_time_`.
  double steady_time_ = 0;
  Number averaged_logarithm_;
  double averaged_time_ = 0;
  bool converged_ = false;
};

}  // namespace tacit::flux_tube
