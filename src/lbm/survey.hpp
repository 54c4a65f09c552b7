#pragma once

#include <array>

#include "core/exact_sum.hpp"
#include "lbm/collision.hpp"
#include "lbm/links.hpp"

namespace tacit::lbm {

/// Sums over fluid cells, in lattice units.
struct Survey {
  enum Sum { density, velocity_x, velocity_y, velocity_z, speed_squared, change_squared, sum_count };

  std::array<ExactSum, sum_count> sums;
  double top_speed_squared = 0;  ///< Infinite if a cell's values are not finite.
  Index3 fastest_cell;

  Survey& operator+=(const Survey& other) {
    for (int n = 0; n < sum_count; ++n) sums[n] += other.sums[n];
    if (other.top_speed_squared > top_speed_squared) {
      top_speed_squared = other.top_speed_squared;
      fastest_cell = other.fastest_cell;
    }
    return *this;
  }
};

/// NaN also if the density is not finite.
TACIT_INLINE double speed_squared(const Moments<double>& cell) {
  return dot(cell.velocity, cell.velocity) + 0 * cell.density;
}

/// Adds to the three components of its body's force.
TACIT_INLINE void add_exchanged_momentum(const CutLink& link, ExactSum* force) {
  const Point c = to_point(velocity(link.direction));
  for (int axis = 0; axis < 3; ++axis) {
    if (c[axis] != 0) force[axis].add(c[axis] * link.exchanged);
  }
}

}  // namespace tacit::lbm
