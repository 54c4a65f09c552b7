// The two-relaxation-time collision (Ginzburg 2008) with the forcing of Guo, Zheng and Shi (2002), towards
//   g_eq = w [δρ + 3 c·u + 4.5 (c·u)² − 1.5 u²],  u = j + F/2.
// With equal times it is the single-relaxation-time collision.
#pragma once

#include <limits>

#include "solvers/lbm/physics/subgrid.hpp"
#include "solvers/lbm/physics/thinning.hpp"

namespace tacit::lbm {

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

/// The collision, multiplied out. For a pair of opposite directions with sum s and difference d, the results are
/// P ± M, where
///   P = keep_sum·s + even·(δρ − 1.5 u²) + work·u·F/2 + (square·c·u + even_force)·c·u
///   M = keep_difference·d + linear·c·u + odd_force
template <int Q, class V>
struct TrtFactors {
  static constexpr int pairs = Q / 2;
  static constexpr int shells = Q == 27 ? 4 : 3;

  V keep_sum;
  V keep_difference;
  V keep_rest;
  std::array<V, shells> even;
  std::array<V, shells> work;
  std::array<V, shells> square;
  std::array<V, shells> linear;
  std::array<V, pairs> even_force;
  std::array<V, pairs> odd_force;

  /// From the two rates. `pushed` is w c·F for each pair.
  template <class Real>
  TACIT_INLINE void set(V even_rate, V odd_rate, const std::array<V, pairs>& pushed) {
    // Rounded so that the factors of M are exact in Real. Otherwise each collision would scale the momentum
    // by 1 ± ε, which in single precision rivals the viscous drag of a wide channel.
    constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
    constexpr Real quantum = epsilon * weight_denominator(Q) / 3;
    const V odd_units = (odd_rate * V(1 / quantum) + V(1 / epsilon)) - V(1 / epsilon);
    const V half(0.5F);
    keep_rest = V(1.0F) - even_rate;
    keep_sum = half * keep_rest;
    keep_difference = half - odd_units * V(quantum / 2);
    unroll<shells>([&](auto shell) TACIT_INLINE_LAMBDA {
      constexpr double w = static_cast<double>(weight_numerator(Q, shell)) / weight_denominator(Q);
      even[shell] = even_rate * V(static_cast<Real>(w));
      work[shell] = (half + keep_sum) * V(static_cast<Real>(-6 * w));
      square[shell] = even_rate * V(static_cast<Real>(4.5 * w));
      linear[shell] = odd_units * V(epsilon * weight_numerator(Q, shell));
    });
    unroll<pairs>([&](auto pair) TACIT_INLINE_LAMBDA {
      even_force[pair] = V(9.0F) * (half + keep_sum) * pushed[pair];
      odd_force[pair] = V(3.0F) * (half + keep_difference) * pushed[pair];
    });
  }

  /// `g` is as fold_pairs() leaves it. Calls put(I, value) with each population as soon as it is known.
  template <bool Forced, class Put>
  TACIT_INLINE void relax(const std::array<V, Q>& g, const Moments<V>& moments, const Vec3<V>& half_force,
                          Put put) const {
    const Vec3<V>& u = moments.velocity;
    const auto times_u = [&](const Vec3<V>& a) TACIT_INLINE_LAMBDA {
      const V in_plane = multiply_add(a.x, u.x, a.y * u.y);
      return dimensions_of(Q) == 2 ? in_plane : multiply_add(a.z, u.z, in_plane);
    };
    const V level = multiply_add(V(-1.5F), times_u(u), moments.density);
    std::array<V, shells> base;
    unroll<shells>([&](auto shell) TACIT_INLINE_LAMBDA {
      base[shell] = even[shell] * level;
      if constexpr (Forced) base[shell] = multiply_add(work[shell], times_u(half_force), base[shell]);
    });

    put(std::integral_constant<int, 0>{}, multiply_add(keep_rest, g[0], base[0]));
    unroll<pairs>([&](auto pair) TACIT_INLINE_LAMBDA {
      constexpr int i = 2 * pair + 1;
      constexpr int shell = shell_of(i);
      const V cu = project<i>(u);
      const V slope = Forced ? multiply_add(square[shell], cu, even_force[pair]) : square[shell] * cu;
      const V drive = Forced ? multiply_add(linear[shell], cu, odd_force[pair]) : linear[shell] * cu;
      const V even_part = multiply_add(slope, cu, multiply_add(keep_sum, g[i], base[shell]));
      const V odd_part = multiply_add(keep_difference, g[i + 1], drive);
      put(std::integral_constant<int, i>{}, even_part + odd_part);
      put(std::integral_constant<int, i + 1>{}, even_part - odd_part);
    });
  }
};

/// With a relaxation time of each cell's own, from the subgrid model or from shear thinning.
template <int Q, class V, class Real>
class VaryingTrt {
 public:
  explicit VaryingTrt(const Relaxation& rates)
      : half_force_(broadcast<V, Real>(0.5 * rates.acceleration)),
        eddies_(Subgrid<V>::template make<Real>(rates)),
        time_(static_cast<Real>(rates.time)),
        magic_product_(static_cast<Real>(rates.magic_product)),
        rate_table_(rates.rate_table),
        one_time_(rates.collision == Collision::srt) {
    for (int i = 1; i < Q; i += 2)
      pushed_[i / 2] = V(static_cast<Real>(weight(Q, i) * dot(to_point(velocity(i)), rates.acceleration)));
  }

  /// Uses up `g`.
  template <class Put>
  TACIT_INLINE void operator()(std::array<V, Q>& g, Put put) const {
    Moments<V> moments = fold_pairs<Q>(g);
    unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA { moments.velocity[axis] += half_force_[axis]; });
    const Stress<V> off = stress_of<Q, Real>(g, moments);
    const Rates<V> rates = rate_table_ != nullptr
                               ? look_up_rates<dimensions_of(Q), Real>(rate_table_, viscous_part(off, moments.velocity))
                               : rates_at(eddies_.relaxation_time(time_, off));
    TrtFactors<Q, V> factors;
    set(factors, rates);
    factors.template relax<true>(g, moments, half_force_, put);
  }

  TACIT_INLINE Rates<V> rates_at(V time) const {
    const V even_rate = V(1.0F) / time;
    const V excess = time - V(0.5F);
    return {even_rate, one_time_ ? even_rate : excess / multiply_add(V(0.5F), excess, magic_product_)};
  }

  TACIT_INLINE void set(TrtFactors<Q, V>& factors, const Rates<V>& rates) const {
    factors.template set<Real>(rates.even, rates.odd, pushed_);
  }

 private:
  /// Guo's forcing leaves −(u F + F u)/2 in the stress.
  TACIT_INLINE Stress<V> viscous_part(Stress<V> off, const Vec3<V>& u) const {
    unroll<dimensions_of(Q)>([&](auto a) TACIT_INLINE_LAMBDA {
      off.normal[a] = multiply_add(u[a] + u[a], half_force_[a], off.normal[a]);
      constexpr int b = (a + 1) % 3;
      if constexpr (b < dimensions_of(Q))
        off.shear[3 - a - b] += multiply_add(u[a], half_force_[b], u[b] * half_force_[a]);
    });
    return off;
  }

  Vec3<V> half_force_;
  std::array<V, Q / 2> pushed_;
  Subgrid<V> eddies_;
  V time_;
  V magic_product_;
  const TableSegment* rate_table_;
  bool one_time_;
};

/// With one relaxation time for all cells, which lets the factors be worked out beforehand.
template <int Q, class V, class Real, bool Forced>
class UniformTrt {
 public:
  explicit UniformTrt(const Relaxation& rates) : half_force_(broadcast<V, Real>(0.5 * rates.acceleration)) {
    const VaryingTrt<Q, V, Real> general(rates);
    general.set(factors_, general.rates_at(V(static_cast<Real>(rates.time))));
  }

  /// Uses up `g`.
  template <class Put>
  TACIT_INLINE void operator()(std::array<V, Q>& g, Put put) const {
    Moments<V> moments = fold_pairs<Q>(g);
    if constexpr (Forced)
      unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA { moments.velocity[axis] += half_force_[axis]; });
    factors_.template relax<Forced>(g, moments, half_force_, put);
  }

 private:
  Vec3<V> half_force_;
  TrtFactors<Q, V> factors_;
};

}  // namespace tacit::lbm
