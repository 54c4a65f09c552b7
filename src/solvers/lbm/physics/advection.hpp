// A scalar in the fluid, by finite volumes.
//
// A face carries the upwind-biased value of third order, limited as by Koren (1993) and moved on by half a step. Each
// cell counts what its faces carry from its own value, so a uniform field stays uniform although the lattice's
// velocity has a little divergence. What the total loses by that is noted, and given back to the cells that lie between
// the extremes (Bermejo and Conde 2002).
#pragma once

#include "solvers/lbm/physics/scalar_cells.hpp"

namespace tacit::lbm {

/// Of the value that a face carries, over that of the cell below it. The differences are upwards: behind that cell,
/// across the face, and beyond the other. A drift is a cell's change in half a step.
template <class V>
TACIT_INLINE V carried_rise(V speed, V behind, V across, V beyond, V drift_below, V drift_above) {
  using L = Lanes<V>;
  const auto is_upward = speed > V(0.0);
  const V upwind = L::select(is_upward, behind, beyond);
  const V smooth = multiply_add(V(1.0 / 3), across, V(1.0 / 6) * upwind);
  const V limited =
      L::min(L::max(smooth, L::min(L::max(upwind, across), V(0.0))), L::max(L::min(upwind, across), V(0.0)));
  return L::select(is_upward, limited + drift_below, (across + drift_above) - limited);
}

/// Takes cells through a step, as far as their open faces go.
template <int Dimensions, bool HasEddies>
struct CarryScalar {
  using Real = double;

  CarryingFlow flow;
  ScalarArrays scalar;

  template <class V>
  struct Balance {
    V gain = V(0.0);
    V inflow = V(0.0);
    V least = V(0.0);  ///< Of the neighbours over the cell, as is the next.
    V most = V(0.0);
  };

  template <class V>
  TACIT_INLINE void operator()(V /*type*/, const ScalarRun& run, Index n, Index step) const {
    const V faces = Lanes<V>::load(flow.open_faces + run.place + n);
    if (Lanes<V>::are_all(faces, V((1 << 4 * Dimensions) - 1.0))) return update<true>(faces, run, n, step);
    update<false>(faces, run, n, step);
  }

  template <bool AllOpen, class V>
  TACIT_INLINE void update(V faces, const ScalarRun& run, Index n, Index step) const {
    using L = Lanes<V>;
    const ScalarControls controls = *scalar.controls;
    const Index place = run.place + n;
    const V own = L::load(scalar.values_after(step - 1) + place);
    Balance<V> sums;
    unroll<Dimensions>([&](auto axis)
                           TACIT_INLINE_LAMBDA { add_faces<axis, AllOpen>(sums, faces, own, run, n, step); });
    const V courant(controls.time_step * static_cast<double>(1 << run.level));
    const V wanted = courant * sums.gain;
    // The drift is not limited, which would cost an order, so the neighbours bound the result.
    const V carried = own + L::min(L::max(wanted, sums.least), sums.most);
    const V next = multiply_add(V(controls.time_step * controls.return_rate),
                                room(carried, V(controls.lowest), V(controls.highest)), carried);
    const V change = next - own;
    const V lost = multiply_add(courant * sums.inflow, own - V(controls.datum), wanted - change);
    L::store(scalar.values_after(step) + place, next);
    L::store(scalar.rates_after(step) + place, change * V(controls.per_time_step));
    L::store(scalar.lost + place, L::load(scalar.lost + place) + lost);
  }

  template <int Axis, bool AllOpen, class V>
  TACIT_INLINE void add_faces(Balance<V>& sums, V faces, V own, const ScalarRun& run, Index n, Index step) const {
    using L = Lanes<V>;
    const auto if_open = [&](int face, V value) TACIT_INLINE_LAMBDA {
      return AllOpen ? value : L::select(L::has_bit(faces, bit_of_face(Axis, face)), value, V(0.0));
    };
    const Index place = run.place + n;
    const std::array<Index, 4> at = run.neighbours<Axis>(n);
    const double* values = scalar.values_after(step - 1);
    const V below = L::load(values + at[1]);
    const V above = L::load(values + at[2]);
    const std::array<V, 4> rise{if_open(0, below - L::load(values + at[0])), if_open(1, own - below),
                                if_open(2, above - own), if_open(3, L::load(values + at[3]) - above)};
    const auto drift = [&](Index of) TACIT_INLINE_LAMBDA {
      return V(scalar.controls->time_step / 2) * L::load(scalar.rates_after(step - 1) + of);
    };
    const auto sum_with = [&](const float* array, Index other)
                              TACIT_INLINE_LAMBDA { return L::load(array + place) + L::load(array + other); };
    const auto conductance = [&](Index other) TACIT_INLINE_LAMBDA {
      const auto per_length = static_cast<double>(1 << run.level);
      const V molecular(scalar.diffusivity * per_length);
      if constexpr (!HasEddies) return molecular;
      return multiply_add(V(scalar.per_eddy_viscosity * per_length / 2), sum_with(flow.eddy_viscosity, other),
                          molecular);
    };
    const V in = if_open(1, V(0.5) * sum_with(flow.velocity[Axis], at[1]));
    const V out = if_open(2, V(0.5) * sum_with(flow.velocity[Axis], at[2]));
    const V own_drift = drift(place);
    const V entering = carried_rise(in, rise[0], rise[1], rise[2], drift(at[1]), own_drift) - rise[1];
    const V leaving = carried_rise(out, rise[1], rise[2], rise[3], own_drift, drift(at[2]));
    sums.gain += multiply_subtract(conductance(at[1]), rise[1], in * entering) -
                 multiply_subtract(conductance(at[2]), rise[2], out * leaving);
    sums.inflow += in - out;
    sums.least = L::min(sums.least, L::min(-rise[1], rise[2]));
    sums.most = L::max(sums.most, L::max(-rise[1], rise[2]));
  }
};

}  // namespace tacit::lbm
