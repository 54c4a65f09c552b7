// Buoyancy acts after the collision, as g += 3 w c·F. That is the exact difference of cell_force.hpp without its terms
// in u F, which are smaller by u/L, and it touches only the populations that move up or down.
#pragma once

#include "solvers/lbm/physics/half.hpp"
#include "solvers/lbm/physics/lanes.hpp"
#include "solvers/lbm/physics/slot.hpp"

namespace tacit::lbm {

template <class Real>
struct BuoyantForce {
  BuoyantForce() = default;
  BuoyantForce(Point axis, Real* its_size, Real* its_remainder) : size(its_size), remainder(its_remainder) {
    for (int pair = 0; pair < 13; ++pair) along[pair] = static_cast<Real>(dot(to_point(velocity(2 * pair + 1)), axis));
  }

  Real* size = nullptr;          ///< By place, along the axis. Null without buoyancy.
  Real* remainder = nullptr;     ///< What rounding to 16 bits has kept from the populations so far.
  std::array<Real, 13> along{};  ///< The part of each odd direction that lies along the axis.

  TACIT_INLINE Real along_direction(int i) const { return i % 2 == 1 ? along[i / 2] : -along[i / 2 - 1]; }
  /// Of the force, for a direction with this weight.
  TACIT_INLINE Real share(int i, double weight) const { return static_cast<Real>(3 * weight) * along_direction(i); }
  /// Of the axis.
  TACIT_INLINE Real component(int axis) const { return axis == 0 ? along[0] : axis == 1 ? along[1] : along[4]; }
  /// The momentum after a step holds half of that step's force more than the velocity.
  TACIT_INLINE void take_half_off(int axis, Index place, Real& velocity) const {
    if (size != nullptr) velocity -= Real{0.5} * component(axis) * size[place];
  }
};

/// For the cell, or the batch of them, that lies `offset` beyond the first of a span.
template <int Q, class V, class Stored>
TACIT_INLINE void lift(Populations<Stored> g, CellAddress first, Index offset,
                       const BuoyantForce<Arithmetic<Stored>>& force) {
  using L = Lanes<V>;
  constexpr bool is_narrow = std::is_same_v<Stored, Half>;
  const Index place = first.place() + offset;
  V due = L::load(force.size + place);
  if constexpr (is_narrow) due += L::load(force.remainder + place);
  std::array<V, Q> values;
  unroll<Q - 1>([&](auto n) TACIT_INLINE_LAMBDA {
    values[n + 1] = force.along[n / 2] != 0 ? L::load(&g.written(first, n + 1) + offset) : due;
  });
  V lost = due;
  unroll<Q - 1>([&](auto n) TACIT_INLINE_LAMBDA {
    constexpr double w = weight(Q, n + 1);
    const auto along = force.along_direction(n + 1);
    if (along == 0) return;
    Stored* slot = &g.written(first, n + 1) + offset;
    L::store(slot, multiply_add(V(force.share(n + 1, w)), due, values[n + 1]));
    if constexpr (is_narrow) lost = multiply_subtract(V(along), L::load(slot) - values[n + 1], lost);
  });
  if constexpr (is_narrow) L::store(force.remainder + place, lost);
}

}  // namespace tacit::lbm
