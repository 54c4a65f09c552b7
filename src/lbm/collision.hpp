// The physics of one cell, in lattice units, for V = float, double or a SIMD batch of them.
//
// Populations are stored as g = f − w, so that the digits go to the flow and not to the state at rest.
// The equilibrium is the incompressible one of He and Luo (1997):
//   g_eq = w [δρ + 3 c·u + 4.5 (c·u)² − 1.5 u²],  δρ = Σ g,  u = Σ c g + F/2,  gauge pressure δρ/3.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "lbm/stencil.hpp"

namespace tacit::lbm {

struct Relaxation {
  double even;  ///< ω = 1/τ, which sets the viscosity (τ − ½)/3. Between 0 and 2.
  double odd;   ///< Equal to `even` for SRT.
  Point force;  ///< Per volume.
};

template <class V>
struct Moments {
  V density;  ///< δρ
  Vec3<V> velocity;
};

/// Two-relaxation-time collision (Ginzburg 2008) with the forcing of Guo, Zheng and Shi (2002), multiplied out.
/// For a pair of opposite directions with sum s and difference d, the results are P ± M, where
///   P = keep_sum·s + even·(δρ − 1.5 u²) − work·u·F + (square·c·u + even_force)·c·u
///   M = keep_difference·d + linear·c·u + odd_force
template <int Q, class V>
struct Trt {
  static constexpr int pairs = Q / 2;
  static constexpr int shells = Q == 27 ? 4 : 3;

  V keep_sum;
  V keep_difference;
  V keep_rest;
  Vec3<V> half_force;
  std::array<V, shells> even;
  std::array<V, shells> work;
  std::array<V, shells> square;
  std::array<V, shells> linear;
  std::array<V, pairs> even_force;
  std::array<V, pairs> odd_force;

  /// Real is the type of one lane of V.
  template <class Real>
  static Trt make(const Relaxation& rates) {
    const auto constant = [](double value) { return V(static_cast<Real>(value)); };
    // Rounded so that the coefficients of M are exact in Real. Otherwise each collision would scale the momentum
    // by 1 ± ε, which in single precision rivals the viscous drag of a wide channel.
    constexpr double quantum = std::numeric_limits<Real>::epsilon() * weight_denominator(Q) / 3;
    const double odd_units = std::max(std::round(rates.odd / quantum), 1.0);
    const double odd = odd_units * quantum;

    Trt trt;
    trt.keep_sum = constant((1 - rates.even) / 2);
    trt.keep_difference = constant((1 - odd) / 2);
    trt.keep_rest = constant(1 - rates.even);
    trt.half_force = {constant(rates.force.x / 2), constant(rates.force.y / 2), constant(rates.force.z / 2)};
    for (int i = 0; i < Q; ++i) {
      const int shell = shell_of(i);
      const double w = weight(Q, i);
      trt.even[shell] = constant(rates.even * w);
      trt.work[shell] = constant(-6 * w * (1 - rates.even / 2));  // goes with u·F/2
      trt.square[shell] = constant(4.5 * rates.even * w);
      trt.linear[shell] = constant(odd_units * std::numeric_limits<Real>::epsilon() * weight_numerator(Q, shell));
      if (i % 2 == 0) continue;
      const double pushed = w * dot(to_point(velocity(i)), rates.force);
      trt.even_force[i / 2] = constant(9 * (1 - rates.even / 2) * pushed);
      trt.odd_force[i / 2] = constant(3 * (1 - odd / 2) * pushed);
    }
    return trt;
  }
};

/// c·u for direction I, without multiplying by 0 or 1. The first component of an odd direction is never −1.
template <int I, class V>
TACIT_INLINE V project(const Vec3<V>& u) {
  constexpr Index3 c = velocity(I);
  constexpr int first = c.x != 0 ? 0 : c.y != 0 ? 1 : 2;
  V sum = u[first];
  unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA {
    constexpr Index along = axis > first ? velocity(I)[axis] : 0;
    if constexpr (along > 0) sum += u[axis];
    if constexpr (along < 0) sum -= u[axis];
  });
  return sum;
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

/// Density and velocity from the populations after a collision, which has added a whole F to the momentum.
/// Uses up `g`.
template <int Q, class V>
TACIT_INLINE Moments<V> moments_after_collision(std::array<V, Q>& g, const Trt<Q, V>& trt) {
  Moments<V> moments = fold_pairs<Q>(g);
  unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA { moments.velocity[axis] -= trt.half_force[axis]; });
  return moments;
}

/// Calls put(I, value) with each population after the collision, as soon as it is known. Uses up `g`.
template <int Q, bool Forced, class V, class Put>
TACIT_INLINE void collide(std::array<V, Q>& g, const Trt<Q, V>& trt, Put put) {
  Moments<V> moments = fold_pairs<Q>(g);
  Vec3<V>& u = moments.velocity;
  if constexpr (Forced)
    unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA { u[axis] += trt.half_force[axis]; });
  const auto times_u = [&](const Vec3<V>& a) TACIT_INLINE_LAMBDA {
    const V in_plane = multiply_add(a.x, u.x, a.y * u.y);
    return dimensions_of(Q) == 2 ? in_plane : multiply_add(a.z, u.z, in_plane);
  };
  const V level = multiply_add(V(-1.5F), times_u(u), moments.density);
  std::array<V, Trt<Q, V>::shells> base;
  unroll<Trt<Q, V>::shells>([&](auto shell) TACIT_INLINE_LAMBDA {
    base[shell] = trt.even[shell] * level;
    if constexpr (Forced) base[shell] = multiply_add(trt.work[shell], times_u(trt.half_force), base[shell]);
  });

  put(std::integral_constant<int, 0>{}, multiply_add(trt.keep_rest, g[0], base[0]));
  unroll<Q / 2>([&](auto pair) TACIT_INLINE_LAMBDA {
    constexpr int i = 2 * pair + 1;
    constexpr int shell = shell_of(i);
    const V cu = project<i>(u);
    const V slope = Forced ? multiply_add(trt.square[shell], cu, trt.even_force[pair]) : trt.square[shell] * cu;
    const V drive = Forced ? multiply_add(trt.linear[shell], cu, trt.odd_force[pair]) : trt.linear[shell] * cu;
    const V even = multiply_add(slope, cu, multiply_add(trt.keep_sum, g[i], base[shell]));
    const V odd = multiply_add(trt.keep_difference, g[i + 1], drive);
    put(std::integral_constant<int, i>{}, even + odd);
    put(std::integral_constant<int, i + 1>{}, even - odd);
  });
}

}  // namespace tacit::lbm
