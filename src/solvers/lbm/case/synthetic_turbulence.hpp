// A frozen random velocity without divergence, as a sum of plane waves (Kraichnan 1970) with von Kármán's spectrum.
// It depends on the case alone, so every rank computes the same field.
#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace tacit::lbm {

/// Lengths are in cells of the coarsest level.
class SyntheticTurbulence {
 public:
  static constexpr double shortest_wave = 4;

  /// Each component has the root mean square `intensity`. `period` is 0 along an axis that has none.
  SyntheticTurbulence(double intensity, double integral_length, int dimensions, Point period);

  double length() const { return length_; }

  /// Of the field that has been carried so far.
  std::vector<Point> velocities(std::span<const Point> places, Point carried = {}) const;
  /// The velocity is its curl.
  std::vector<Point> potentials(std::span<const Point> places) const;

  /// Lets mean_velocity() average over these places.
  void average_over(std::span<const Point> places, std::span<const double> weights);
  Point mean_velocity(Point carried) const;

 private:
  /// amplitude · cos 2π(number·x + phase)
  struct Wave {
    Point number;
    Point amplitude;
    double phase;
    // The means of that cosine and of its sine, over the places that are averaged.
    double mean_cosine = 0;
    double mean_sine = 0;
  };

  void add_wave(Wave wave, Point period);
  static std::vector<Point> sum(std::span<const Wave> waves, std::span<const Point> places);

  double length_;
  std::vector<Wave> waves_;
};

/// Turbulence that is carried in through a face or an opening.
struct TurbulentInflow {
  SyntheticTurbulence field;
  Point direction;  ///< Into the fluid.
  double speed;     ///< In cells per unit of time.

  /// As a share of the mean speed. It adds nothing to the flow rate.
  std::vector<Point> gusts(std::span<const Point> places, double time) const;
};

}  // namespace tacit::lbm
