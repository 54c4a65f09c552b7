// What all collisions share. The physics of one cell is in lattice units, for V = float, double or a SIMD batch.
//
// Populations are stored as g = f − w, so that the digits go to the flow and not to the state at rest.
// Then δρ = Σ g, the gauge pressure is δρ/3, and the velocity is j = Σ c g.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "solvers/lbm/physics/stencil.hpp"

namespace tacit::lbm {

template <class V>
struct Moments {
  V density;  ///< δρ
  Vec3<V> velocity;
};

/// Real is the type of one lane of V.
template <class V, class Real>
Vec3<V> broadcast(Point vector) {
  return {V(static_cast<Real>(vector.x)), V(static_cast<Real>(vector.y)), V(static_cast<Real>(vector.z))};
}

/// The sum of the values whose bit is set in Mask. It is added up as a tree: a chain of nine additions would
/// leave the processor waiting, and costs a seventh of the speed.
template <unsigned Mask, class V, std::size_t Count>
TACIT_INLINE V masked_sum(const std::array<V, Count>& values) {
  if constexpr (std::has_single_bit(Mask)) {
    return values[std::integral_constant<int, std::countr_zero(Mask)>::value];
  } else {
    constexpr unsigned upper = [] {
      unsigned rest = Mask;
      while (2 * std::popcount(rest) > std::popcount(Mask)) rest &= rest - 1;
      return rest;
    }();
    return masked_sum<Mask ^ upper>(values) + masked_sum<upper>(values);
  }
}

/// Where fold_pairs() leaves the differences of the pairs whose velocity has this component along an axis.
TACIT_HD constexpr unsigned differences_with(int q, int axis, int component) {
  unsigned mask = 0;
  for (int i = 1; i < q; i += 2) mask |= velocity(i)[axis] == component ? 2U << i : 0U;
  return mask;
}

/// Replaces each pair of opposite populations by their sum and difference. Returns Σ g and Σ c g.
template <int Q, class V>
TACIT_INLINE Moments<V> fold_pairs(std::array<V, Q>& g) {
  unroll<Q / 2>([&](auto pair) TACIT_INLINE_LAMBDA {
    constexpr int i = 2 * pair + 1;
    const V difference = g[i] - g[i + 1];
    g[i] += g[i + 1];
    g[i + 1] = difference;
  });
  constexpr unsigned rest_and_sums = (0xaaaaaaaaU | 1U) & ((1U << Q) - 1);
  Moments<V> moments{masked_sum<rest_and_sums>(g), {V(0.0F), V(0.0F), V(0.0F)}};
  unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA {
    constexpr unsigned backward = differences_with(Q, axis, -1);
    moments.velocity[axis] = masked_sum<differences_with(Q, axis, 1)>(g);
    if constexpr (backward != 0) moments.velocity[axis] -= masked_sum<backward>(g);
  });
  return moments;
}

/// Density and velocity from the populations after a collision, which has added a whole step's acceleration.
template <class V>
struct Readout {
  Vec3<V> half_acceleration;

  template <class Real>
  static Readout make(const Relaxation& rates) {
    return {broadcast<V, Real>(0.5 * rates.acceleration)};
  }

  /// Uses up `g`.
  template <std::size_t Q>
  TACIT_INLINE Moments<V> operator()(std::array<V, Q>& g) const {
    Moments<V> moments = fold_pairs<Q>(g);
    unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA { moments.velocity[axis] -= half_acceleration[axis]; });
    return moments;
  }
};

/// A symmetric tensor.
template <class V>
struct Stress {
  Vec3<V> normal;  ///< xx, yy, zz
  Vec3<V> shear;   ///< yz, xz, xy
};

/// Where fold_pairs() leaves the sums of the pairs with this product of two components of the velocity.
TACIT_HD constexpr unsigned sums_with(int q, int a, int b, int product) {
  unsigned mask = 0;
  for (int i = 1; i < q; i += 2) mask |= velocity(i)[a] * velocity(i)[b] == product ? 1U << i : 0U;
  return mask;
}

/// Σ c c (g − g_eq), from what fold_pairs() leaves.
template <int Q, class Real, class V>
TACIT_INLINE Stress<V> stress_of(const std::array<V, Q>& g, const Moments<V>& moments) {
  const Vec3<V>& u = moments.velocity;
  Stress<V> off{{V(0.0F), V(0.0F), V(0.0F)}, {V(0.0F), V(0.0F), V(0.0F)}};
  unroll<dimensions_of(Q)>([&](auto a) TACIT_INLINE_LAMBDA {
    off.normal[a] = masked_sum<sums_with(Q, a, a, 1)>(g) - multiply_add(u[a], u[a], V(Real{1} / 3) * moments.density);
    constexpr int b = (a + 1) % 3;
    if constexpr (b < dimensions_of(Q))
      off.shear[3 - a - b] = masked_sum<sums_with(Q, a, b, 1)>(g) - masked_sum<sums_with(Q, a, b, -1)>(g) - u[a] * u[b];
  });
  return off;
}

}  // namespace tacit::lbm
