// The cumulant collision of Geier, Schönherr, Pasquali and Krafczyk (2015).
//
// The covariance of the velocities relaxes to C = I/3 + E, with E = (1 − ω) times its traceless part. Cumulants above
// the third order become zero, so the even central moments afterwards are a Gaussian's, and need no logarithm. Every
// moment is carried as its offset from that of the state at rest.
//
// Those of the third order relax as TRT's odd moments do at Λ = 1/12, since a curved wall is rough at a much smaller Λ.
// Large ones relax at once, much as with the limiter of Geier, Pasquali and Schönherr (2017), which keeps it stable.
//
// The fluid is incompressible, as in the equilibrium of He and Luo (1997): what collides is f − w δρ, of density 1,
// and w δρ is added back. So the pressure has no part in the momentum or the viscosity.
#pragma once

#include "solvers/lbm/physics/subgrid.hpp"
#include "solvers/lbm/physics/thinning.hpp"

namespace tacit::lbm {

/// At τ − ½ = `excess`. It fades again where the viscosity is too low for any wall layer to be resolved.
inline double kept_share_of_skew(const Relaxation& rates, double excess) {
  const double share = std::max(1 - 1 / (0.5 + 1 / (12 * excess)), 0.0) / (1 + std::pow(5e-4 / excess, 2));
  return std::max(share, rates.least_kept_skew);
}

template <int Q, class V, class Real>
class Cumulant {
  static_assert(Q == 9 || Q == 27, "the stencil is a product of those of its axes");

 public:
  explicit Cumulant(const Relaxation& rates)
      : half_acceleration_(broadcast<V, Real>(0.5 * rates.acceleration)),
        eddies_(Subgrid<V>::template make<Real>(rates)),
        time_(constant(rates.time)),
        keep_(constant(1 - 1 / rates.time)),
        keep_skew_(constant(kept_share_of_skew(rates, rates.time - 0.5))),
        rate_table_(rates.rate_table) {}

  /// Calls put(I, value) with each population as soon as it is known.
  template <class Put>
  TACIT_INLINE void operator()(const std::array<V, Q>& g, Put put) const {
    Moments<V> moments;
    Stress<V> stress;
    Skew skew;
    measure(g, moments, stress, skew);
    V keep = keep_;
    V keep_skew = keep_skew_;
    if (rate_table_ != nullptr) [[unlikely]] {
      const Rates<V> rates = look_up_rates<dimensions, Real>(rate_table_, stress);
      keep = V(1.0F) - rates.even;
      keep_skew = V(1.0F) - rates.odd;
    } else if (eddies_.model != SubgridModel::none) {
      keep = V(1.0F) - V(1.0F) / eddies_.relaxation_time(time_, stress);
    }
    const V mean = constant(1.0 / dimensions) * (stress.normal.x + stress.normal.y + stress.normal.z);
    unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA {
      stress.normal[axis] = keep * (stress.normal[axis] - mean);
      stress.shear[axis] = keep * stress.shear[axis];
    });
    rebuild(moments, stress, skew, keep_skew / limiter(skew), put);
  }

 private:
  static constexpr int dimensions = dimensions_of(Q);

  /// Along one axis: moments of order 0, 1 and 2, or the values at c = 0, 1 and −1.
  using Triple = std::array<V, 3>;

  /// The cumulants of third order.
  struct Skew {
    std::array<Vec3<V>, 3> along;  ///< C_abb, by a and by another axis b.
    V across;                      ///< C_xyz
  };

  TACIT_INLINE static V limiter(const Skew& skew) {
    V square = skew.across * skew.across;
    unroll<dimensions>([&](auto a) TACIT_INLINE_LAMBDA {
      unroll<dimensions>([&](auto b) TACIT_INLINE_LAMBDA {
        if constexpr (int{a} != int{b}) square = multiply_add(skew.along[a][b], skew.along[a][b], square);
      });
    });
    constexpr double large = 0.003;
    return multiply_add(square, constant(1 / (large * large)), V(1.0F));
  }

  TACIT_INLINE static V constant(double value) { return V(static_cast<Real>(value)); }
  TACIT_HD static constexpr Index component(int place) { return place == 2 ? -1 : place; }
  TACIT_HD static constexpr int direction(int x, int y, int z) {
    return direction_of({component(x), component(y), component(z)});
  }
  /// A moment of the state at rest, along one axis.
  TACIT_HD static constexpr double rest_moment(int order) { return order == 0 ? 1 : order == 2 ? 1.0 / 3 : 0; }
  TACIT_HD static constexpr double rest_value(int place) { return place == 0 ? 2.0 / 3 : 1.0 / 6; }

  TACIT_INLINE static void to_moments(Triple& moments, V still, V forth, V back) {
    moments[2] = forth + back;
    moments[1] = forth - back;
    moments[0] = still + moments[2];
  }

  /// δρ, u, C − I/3 and the skew. The sums are taken an axis at a time, and the compiler drops those that are not used.
  TACIT_INLINE void measure(const std::array<V, Q>& g, Moments<V>& moments, Stress<V>& stress, Skew& skew) const {
    std::array<std::array<Triple, 3>, 3> planes;  // by z, and by order in x and y
    unroll<Q / 9>([&](auto z) TACIT_INLINE_LAMBDA {
      std::array<Triple, 3> rows;
      unroll<3>([&](auto y) TACIT_INLINE_LAMBDA {
        constexpr std::array at{direction(0, y, z), direction(1, y, z), direction(2, y, z)};
        to_moments(rows[y], g[at[0]], g[at[1]], g[at[2]]);
      });
      unroll<3>([&](auto a) TACIT_INLINE_LAMBDA { to_moments(planes[z][a], rows[0][a], rows[1][a], rows[2][a]); });
    });
    const auto raw = [&](int a, int b, int c) TACIT_INLINE_LAMBDA {
      if (dimensions == 2) return c == 0 ? planes[0][a][b] : V(0.0F);
      Triple along_z;
      to_moments(along_z, planes[0][a][b], planes[1][a][b], planes[2][a][b]);
      return along_z[c];
    };

    moments.density = raw(0, 0, 0);
    const V pressure = constant(1.0 / 3) * moments.density;
    Vec3<V> mean;  // of the velocities, which is u less half the acceleration
    unroll<3>([&](auto a) TACIT_INLINE_LAMBDA {
      mean[a] = raw(a == 0, a == 1, a == 2);
      moments.velocity[a] = mean[a] + half_acceleration_[a];
    });
    // The moments are about u, and ⟨(c − u)(c − u)⟩ = ⟨c c⟩ − mean mean + a a/4.
    const auto central = [&](V second, int a, int b) TACIT_INLINE_LAMBDA {
      return multiply_subtract(mean[a], mean[b], second + half_acceleration_[a] * half_acceleration_[b]);
    };
    unroll<3>([&](auto a) TACIT_INLINE_LAMBDA {
      stress.normal[a] =
          a < dimensions ? central(raw(2 * (a == 0), 2 * (a == 1), 2 * (a == 2)) - pressure, a, a) : V(0.0F);
      stress.shear[a] = central(raw(a != 0, a != 1, a != 2), (a + 1) % 3, (a + 2) % 3);
    });
    unroll<dimensions>([&](auto a) TACIT_INLINE_LAMBDA {
      unroll<dimensions>([&](auto b) TACIT_INLINE_LAMBDA {
        if constexpr (int{a} != int{b}) {
          const V third = raw((a == 0) + 2 * (b == 0), (a == 1) + 2 * (b == 1), (a == 2) + 2 * (b == 2));
          const V square = multiply_add(mean[b], mean[b], stress.normal[b] + constant(1.0 / 3));
          skew.along[a][b] =
              multiply_subtract(mean[b] + mean[b], stress.shear[3 - a - b], multiply_subtract(mean[a], square, third));
        }
      });
    });
    skew.across = V(0.0F);
    if constexpr (dimensions == 3)
      skew.across = multiply_subtract(mean.x * mean.y, mean.z, raw(1, 1, 1) - dot(mean, stress.shear));
  }

  /// A central moment of order 3 or 5, to first order in the cumulants.
  template <int A, int B, int C>
  TACIT_INLINE static V odd_moment(const Skew& skew) {
    constexpr int a = A == 1 ? 0 : B == 1 ? 1 : 2;
    if constexpr (A + B + C == 5) return constant(1.0 / 3) * (skew.along[a][(a + 1) % 3] + skew.along[a][(a + 2) % 3]);
    return A * B * C == 1 ? skew.across : skew.along[a][A == 2 ? 0 : B == 2 ? 1 : 2];
  }

  /// The Gaussian's central moment of order A in x, B in y and C in z, less that at rest.
  template <int A, int B, int C>
  TACIT_INLINE V gaussian(const Stress<V>& e) const {
    const auto axis_with = [](int order) { return A == order ? 0 : B == order ? 1 : 2; };
    const V third = constant(1.0 / 3);
    constexpr int order = A + B + C;
    constexpr bool has_shear = A == 1 || B == 1 || C == 1;
    if constexpr (order == 1) return half_acceleration_[axis_with(1)];
    if constexpr (order == 2) return has_shear ? e.shear[axis_with(0)] : e.normal[axis_with(2)];
    if constexpr (order == 4 && has_shear) {
      const int a = axis_with(2);
      return multiply_add(third + e.normal[a], e.shear[a], V(2.0F) * e.shear[(a + 1) % 3] * e.shear[(a + 2) % 3]);
    }
    if constexpr (order == 4 && !has_shear) {
      const int across = axis_with(0);
      const V one = e.normal[(across + 1) % 3];
      const V other = e.normal[(across + 2) % 3];
      return multiply_add(V(2.0F) * e.shear[across], e.shear[across], multiply_add(third + one, other, third * one));
    }
    if constexpr (order == 6) {
      // Isserlis's theorem, by the pairings of the first x.
      const V across_x = gaussian<0, 2, 2>(e);
      const V paired = multiply_add(third + e.normal.x, across_x, constant(1.0 / 9) * e.normal.x);
      return multiply_add(V(2.0F) * e.shear.z, gaussian<1, 1, 2>(e),
                          multiply_add(V(2.0F) * e.shear.y, gaussian<1, 2, 1>(e), paired));
    }
    return V(0.0F);
  }

  /// From central moments along an axis to the values at c = 0, 1 and −1. `rest` is what the state at rest adds
  /// to the first. The moments of order 1 and 2 come halved, which saves halving the results.
  TACIT_INLINE static void to_values(Triple& values, V k0, V k1, V k2, double rest, V speed, V half_speed) {
    const V first = multiply_add(half_speed, rest == 0 ? k0 : k0 + constant(rest), k1);
    const V second = multiply_add(speed, k1 + first, k2);
    values = {multiply_subtract(V(2.0F), second, k0), second + first, second - first};
  }

  template <class Put>
  TACIT_INLINE void rebuild(const Moments<V>& moments, const Stress<V>& e, const Skew& skew, V keep_skew,
                            Put put) const {
    const Vec3<V>& u = moments.velocity;
    const V half(0.5F);
    const auto moment = [&](auto a, auto b, auto c) TACIT_INLINE_LAMBDA {
      constexpr double halved = 1.0 / (1 << ((a > 0) + (b > 0) + (c > 0)));
      if constexpr (a + b + c == 0) return V(0.0F);
      if constexpr (a + b + c == 3 || a + b + c == 5) return constant(halved) * keep_skew * odd_moment<a, b, c>(skew);
      return constant(halved) * this->template gaussian<a, b, c>(e);
    };
    const auto halved_rest = [](int order) { return order == 0 ? 1 : rest_moment(order) / 2; };
    using Zero = std::integral_constant<int, 0>;

    std::array<std::array<Triple, 3>, 3> columns;  // by order in x and y, and by z
    unroll<3>([&](auto a) TACIT_INLINE_LAMBDA {
      unroll<3>([&](auto b) TACIT_INLINE_LAMBDA {
        columns[a][b][0] = moment(a, b, Zero{});
        if constexpr (dimensions == 3) {
          to_values(columns[a][b], columns[a][b][0], moment(a, b, std::integral_constant<int, 1>{}),
                    moment(a, b, std::integral_constant<int, 2>{}), halved_rest(a) * halved_rest(b), u.z, half * u.z);
        }
      });
    });
    unroll<Q / 9>([&](auto z) TACIT_INLINE_LAMBDA {
      constexpr double in_plane = dimensions == 3 ? rest_value(z) : 1;
      std::array<Triple, 3> rows;  // by order in x, and by y
      unroll<3>([&](auto a) TACIT_INLINE_LAMBDA {
        to_values(rows[a], columns[a][0][z], columns[a][1][z], columns[a][2][z], halved_rest(a) * in_plane, u.y,
                  half * u.y);
      });
      unroll<3>([&](auto y) TACIT_INLINE_LAMBDA {
        Triple row;
        to_values(row, rows[0][y], rows[1][y], rows[2][y], rest_value(y) * in_plane, u.x, half * u.x);
        unroll<3>([&](auto x) TACIT_INLINE_LAMBDA {
          constexpr int i = direction(x, y, z);
          constexpr double w = weight(Q, i);
          put(std::integral_constant<int, i>{}, multiply_add(constant(w), moments.density, row[x]));
        });
      });
    });
  }

  Vec3<V> half_acceleration_;
  Subgrid<V> eddies_;
  V time_;
  V keep_;       ///< Of the stress, without eddies.
  V keep_skew_;  ///< While it is small.
  const TableSegment* rate_table_;
};

}  // namespace tacit::lbm
