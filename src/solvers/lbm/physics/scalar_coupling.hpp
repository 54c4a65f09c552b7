// What passes between the lattice and the scalars: the velocity and the eddy viscosity one way, and buoyancy the other.
#pragma once

#include "solvers/lbm/physics/buoyancy.hpp"
#include "solvers/lbm/physics/cell_force.hpp"
#include "solvers/lbm/physics/scalar_cells.hpp"
#include "solvers/lbm/physics/subgrid.hpp"

namespace tacit::lbm {

/// Σ c_A c_B g, from what fold_pairs() has left.
template <int A, int B, class V, std::size_t Q>
TACIT_INLINE V second_moment(const std::array<V, Q>& folded) {
  V sum(0.0F);
  unroll<Q / 2>([&](auto pair) TACIT_INLINE_LAMBDA {
    constexpr Index product = velocity(2 * pair + 1)[A] * velocity(2 * pair + 1)[B];
    if constexpr (product != 0) sum += product > 0 ? folded[2 * pair + 1] : -folded[2 * pair + 1];
  });
  return sum;
}

/// From the populations of one level. Its step is the run's.
template <int Q, class Stored>
struct ReadFlow {
  using Real = Arithmetic<Stored>;

  Stored* populations;
  Index direction_stride;
  CellForce<Real> force;
  BuoyantForce<Real> buoyancy;
  Relaxation rates;
  CarryingFlow flow;

  template <class V>
  TACIT_INLINE void operator()(V /*type*/, const ScalarRun& run, Index n, Index step) const {
    using L = Lanes<V>;
    const Populations<Stored> g{populations, direction_stride, step << run.level};
    const Index place = run.address.place() + n;
    std::array<V, Q> values;
    unroll<Q - 1>([&](auto i) TACIT_INLINE_LAMBDA { values[i + 1] = L::stream(&g.written(run.address, i + 1) + n); });
    const bool has_eddies = flow.eddy_viscosity != nullptr;
    values[0] = has_eddies ? L::stream(g.array(0) + place) : V(0.0F);
    const Moments<V> moments = fold_pairs<Q>(values);
    unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA {
      V pushed(static_cast<Real>(rates.acceleration[axis]));
      if (force[axis].applied != nullptr) pushed += L::load(force[axis].applied + place);
      if (buoyancy.size != nullptr) pushed += V(buoyancy.component(axis)) * L::load(buoyancy.size + place);
      L::store(flow.velocity[axis] + run.place + n, moments.velocity[axis] - V(0.5F) * pushed);
    });
    if (has_eddies)
      L::store(flow.eddy_viscosity + run.place + n, eddies(values, moments) / V(static_cast<Real>(1 << run.level)));
  }

  /// A collision leaves the stress 2 (1 − τ) S/3, where τ includes the eddy viscosity.
  template <class V>
  TACIT_INLINE V eddies(const std::array<V, Q>& folded, const Moments<V>& moments) const {
    const Vec3<V>& u = moments.velocity;
    Stress<V> stress{{V(0.0F), V(0.0F), V(0.0F)}, {V(0.0F), V(0.0F), V(0.0F)}};
    unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA {
      constexpr int a = (axis + 1) % 3;
      constexpr int b = (axis + 2) % 3;
      stress.shear[axis] = second_moment<a, b>(folded) - u[a] * u[b];
      if constexpr (axis < dimensions_of(Q))
        stress.normal[axis] = second_moment<axis, axis>(folded) - V(Real{1} / 3) * moments.density - u[axis] * u[axis];
    });
    const V unscaled = V(1.5F) * eddy_viscosity(rates.subgrid, V(static_cast<Real>(rates.subgrid_constant)), stress);
    const auto with = [&](V guess) TACIT_INLINE_LAMBDA {
      return unscaled / Lanes<V>::max(V(static_cast<Real>(1 - rates.time)) - V(3.0F) * guess, V(0.2F));
    };
    return with(with(V(0.0F)));
  }
};

/// For one level.
template <class Force>
struct WriteBuoyancy {
  using Real = double;

  ScalarArrays temperature;
  const double* neutral;  ///< By height.
  Index rise_along_run;   ///< Of the height: 0 or 1.
  double per_degree;
  Force* force;

  template <class V>
  TACIT_INLINE void operator()(V /*type*/, const ScalarRun& run, Index n, Index step) const {
    using L = Lanes<V>;
    const V ambient = rise_along_run == 0 ? V(neutral[run.height]) : L::load(neutral + run.height + n);
    L::store(force + run.address.place() + n,
             V(per_degree) * (L::load(temperature.values_after(step) + run.place + n) - ambient));
  }
};

}  // namespace tacit::lbm
