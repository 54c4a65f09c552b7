// A turbulent layer that is thinner than the cells can resolve.
//
// The lattice passes to a wall the stress that its first cells carry, whatever their links do. So the model gives those
// cells the slope and the eddy viscosity of the wall law, whose product is the law's stress (as Tamaki, Harada and
// Imamura 2017 do for cut cells). The slope comes from a wall that slips: u_slip = u − d ∂u/∂y.
//
// The eddy viscosity fades linearly over the layer's depth, as resolved eddies take over. It acts only on the shear of
// the flow along the wall, and so leaves alone the rolls that carry the resolved stress.
#pragma once

#include "solvers/lbm/physics/log_table.hpp"
#include "solvers/lbm/physics/moments.hpp"
#include "solvers/lbm/physics/wall_law.hpp"
#include "solvers/lbm/physics/wall_layer.hpp"

namespace tacit::lbm {

/// Over ν/(u y): the slope (y/u) ∂u/∂y and the eddy viscosity ν_t/(u y), such that (ν + ν_t) ∂u/∂y = u_τ².
inline std::vector<TableSegment> tabulate_wall_law() {
  return tabulate([](double inverse_reynolds) {
    const double speed = speed_in_wall_units(1 / inverse_reynolds);
    const double height = 1 / (inverse_reynolds * speed);
    const double eddies = eddy_viscosity_in_wall_units(height);
    return std::array{height / (speed * (1 + eddies)), eddies * inverse_reynolds};
  });
}

/// In lattice units.
template <class Real>
struct WallModel {
  const TableSegment* law;
  Real viscosity;
  float forgetting;  ///< The weight of a step in the slip, which so lags while the flow crosses half a cell.

  /// Takes a cell's populations after its collision, and calls put(I, value) for all but that at rest. Returns the slip
  /// that the law asks for.
  template <int Q, class V, class Put>
  TACIT_INLINE Vec3<V> mix(const std::array<V, Q>& g, const NearWall<V>& wall, Put put) const {
    using std::sqrt;
    std::array<V, Q> folded = g;
    const Vec3<V> u = fold_pairs<Q>(folded).velocity;
    const Vec3<V> along = wall.along(u);
    const V speed = sqrt(dot(along, along) + V(1e-20F));
    const V slowness = V(1.0F) / speed;
    const V height = wall.height();
    const V inverse_height = V(1.0F) / height;
    const V share = modelled_share(speed * inverse_height, V(viscosity));
    const std::array<V, 2> profile = look_up<Real>(law, V(viscosity) * slowness * inverse_height);

    const V fading = multiply_subtract(height, V(1 / wall_layer_depth), V(1.0F));
    // No shear sees the pressure, so it stays in the stress.
    add_viscosity<Q>(g, stress_of<Q, Real>(folded, Moments<V>{V(0.0F), u}), slowness * along, wall.normal,
                     share * fading * profile[1] * speed * height, put);
    return share * multiply_subtract(profile[0], wall.distance * inverse_height, V(1.0F)) * (u - wall.velocity);
  }

  /// A wall that followed each step would feed a momentum that alternates from cell to cell and from step to step.
  TACIT_INLINE void follow(Slip& slip, const Vec3<Real>& asked) const {
    const Slip latest = in_single(asked);
    slip = std::isnan(slip.x) ? latest : slip + forgetting * (latest - slip);
  }

 private:
  /// Near ω = 2, a viscosity ν more takes the share 12 ν off the stress that a collision leaves.
  template <int Q, class V, class Put>
  TACIT_INLINE static void add_viscosity(const std::array<V, Q>& g, const Stress<V>& stress, const Vec3<V>& t,
                                         const Vec3<V>& n, V eddies, Put put) {
    const Stress<V> shape{{t.x * n.x, t.y * n.y, t.z * n.z},
                          {t.y * n.z + t.z * n.y, t.x * n.z + t.z * n.x, t.x * n.y + t.y * n.x}};
    const V change = V(-12.0F * 9) * eddies * (dot(shape.normal, stress.normal) + dot(shape.shear, stress.shear));
    // Without its trace, which is round-off, so that the mass is kept.
    const V mean = V(Real{1} / dimensions_of(Q)) * (shape.normal.x + shape.normal.y + shape.normal.z);
    const Stress<V> added{change * (shape.normal - Vec3<V>{mean, mean, mean}), change * shape.shear};
    unroll<Q / 2>([&](auto pair) TACIT_INLINE_LAMBDA {
      constexpr int i = 2 * pair + 1;
      constexpr auto w = static_cast<Real>(weight(Q, i));
      const V amount = along_link<i>(added);
      put(std::integral_constant<int, i>{}, multiply_add(V(w), amount, g[i]));
      put(std::integral_constant<int, i + 1>{}, multiply_add(V(w), amount, g[i + 1]));
    });
  }

  /// c·A·c, where `shear` holds the sums of both elements.
  template <int I, class V>
  TACIT_INLINE static V along_link(const Stress<V>& a) {
    V sum(-0.0F);
    unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA {
      constexpr Index3 c = velocity(I);
      constexpr Index product = c[(axis + 1) % 3] * c[(axis + 2) % 3];
      if constexpr (c[axis] != 0) sum += a.normal[axis];
      if constexpr (product > 0) sum += a.shear[axis];
      if constexpr (product < 0) sum -= a.shear[axis];
    });
    return sum;
  }
};

}  // namespace tacit::lbm
