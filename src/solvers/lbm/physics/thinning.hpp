// The relaxation rates of a fluid whose viscosity depends on the shear rate γ̇ = √(2 S:S).
//
// A cell knows its stress Π = −2 τ S / 3, but τ itself depends on S. That equation is solved during set-up, into a
// table over Π:Π. So a cell needs no iteration, no power and no memory of its last step.
#pragma once

#include "solvers/lbm/physics/log_table.hpp"
#include "solvers/lbm/physics/moments.hpp"

namespace tacit::lbm {

/// Of the stress, and of the moments of third order.
template <class V>
struct Rates {
  V even;
  V odd;
};

/// Π:Π without the trace, which is sound and not shear.
template <int Dimensions, class Real, class V>
TACIT_INLINE V deviator_squared(const Stress<V>& stress) {
  const V mean = V(Real{1} / Dimensions) * (stress.normal.x + stress.normal.y + stress.normal.z);
  V square = V(2.0F) * dot(stress.shear, stress.shear);
  unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
    square = multiply_add(stress.normal[axis] - mean, stress.normal[axis] - mean, square);
  });
  return square;
}

template <int Dimensions, class Real, class V>
TACIT_INLINE Rates<V> look_up_rates(const TableSegment* table, const Stress<V>& stress) {
  const std::array<V, 2> rates = look_up<Real>(table, deviator_squared<Dimensions, Real>(stress));
  return {rates[0], rates[1]};
}

}  // namespace tacit::lbm
