// How a body moves: its pivot is displaced, and it turns about that. Lengths are in cells, and times are the case's.
#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// A unit quaternion.
struct Rotation {
  double real = 1;
  Point vector;

  /// About a vector, by its length in radians.
  static Rotation about(Point angle);

  Point operator()(Point point) const;
  Rotation inverse() const { return {real, -vector}; }
  Rotation after(const Rotation& first) const;
  double angle() const { return 2 * std::atan2(norm(vector), std::abs(real)); }
};

/// A copy may be used on another thread; one object may not.
class Path {
 public:
  /// From the keys `displacement` and `angular_velocity`. Throws an InputError, as do the others where a formula has
  /// no value.
  Path(const Body& body, const Units& units);

  bool is_displaced() const;
  /// Absent if the angular velocity depends on time.
  std::optional<Point> steady_spin() const;

  Point displacement(double time);
  /// By differences over this interval, as are the next two.
  Point velocity(double time, double interval);
  Point acceleration(double time, double interval);
  Point spin_rate(double time, double interval);
  Point spin(double time);
  /// Since t = 0. It depends on the time alone, and is quickest if times are asked for in rising order.
  Rotation rotation(double time);

  /// The formulas' values at times of all magnitudes, which tell two paths apart.
  std::string sampled();

  /// The angular velocity is integrated between the multiples of this time.
  double knot_interval = 0;

 private:
  Rotation turn_between(double from, double to);

  std::array<CaseFormula, 3> displacement_;
  std::array<CaseFormula, 3> rates_;
  Vec3<Point> rate_axes_{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  double cell_size_;
  Index knot_ = 0;
  Rotation at_knot_;
};

}  // namespace tacit::lbm
