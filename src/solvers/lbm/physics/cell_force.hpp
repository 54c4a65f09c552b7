// A body force that differs from cell to cell, or from step to step.
//
// It acts after the collision, by the exact difference of Kupershtokh (2009): g += g_eq(j + F) − g_eq(j). With TRT that
// is Guo's forcing up to terms in F², at any relaxation time, so one rule serves every collision. A step first writes
// each cell's force to an array. The push and every readout take it from there, whatever it came from.
#pragma once

#include "solvers/lbm/physics/trt.hpp"

namespace tacit::lbm {

/// Where a component's amplitude is among the factors of the drive table.
struct ForceFactor {
  Index first = 0;
  bool per_cell = false;  ///< Then each place has its own.
};

/// The arrays of one component, by place. They are null if it is constant.
template <class Real>
struct ForceComponent {
  Real* applied = nullptr;    ///< In the last step.
  Real* remainder = nullptr;  ///< What rounding has kept from the populations so far.
  const Real* profile = nullptr;
  ForceFactor factor;

  TACIT_INLINE void update(Index place, const double* factors) const {
    applied[place] = static_cast<Real>(profile[place] * factors[factor.per_cell ? factor.first + place : factor.first]);
  }
};

template <class Real>
using CellForce = std::array<ForceComponent<Real>, 3>;

/// A step's force may be less than the last digit of a narrow population, and would be lost in every step alike.
template <class Stored>
inline constexpr bool carries_remainder = sizeof(Stored) < sizeof(double);

/// put(I, value) stores a population, and returns it as it is stored. Returns the momentum that this has lost.
template <int Q, class Real, class V, class Put>
TACIT_INLINE Vec3<V> push(const std::array<V, Q>& g, const Vec3<V>& force, Put put) {
  std::array<V, Q> folded = g;
  const Vec3<V> u = fold_pairs<Q>(folded).velocity + V(0.5F) * force;
  const V work = V(-3.0F) * dot(u, force);
  std::array<V, Q> gained;
  const auto add = [&](auto i, V amount) TACIT_INLINE_LAMBDA {
    constexpr double w = weight(Q, i);
    gained[i] = put(i, multiply_add(V(static_cast<Real>(w)), amount, g[i])) - g[i];
  };
  add(std::integral_constant<int, 0>{}, work);
  unroll<Q / 2>([&](auto pair) TACIT_INLINE_LAMBDA {
    constexpr int i = 2 * pair + 1;
    const V odd = V(3.0F) * project<i>(force);
    const V even = multiply_add(V(3.0F) * project<i>(u), odd, work);
    add(std::integral_constant<int, i>{}, even + odd);
    add(std::integral_constant<int, i + 1>{}, even - odd);
  });
  return force - fold_pairs<Q>(gained).velocity;
}

/// The momentum after a step holds half of that step's force more than the velocity.
template <class Real>
TACIT_INLINE void take_half_force_off(const ForceComponent<Real>& force, Index place, Real& velocity) {
  if (force.applied != nullptr) velocity -= Real{0.5} * force.applied[place];
}

}  // namespace tacit::lbm
