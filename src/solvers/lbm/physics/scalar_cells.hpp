// The scalars' cells and arrays, as kernels see them. Lengths and times are those of the coarsest level.
#pragma once

#include "solvers/lbm/physics/lanes.hpp"
#include "solvers/lbm/physics/slot.hpp"

namespace tacit::lbm {

/// Fluid cells that follow each other in a row. Scalars have places of their own, with room for two cells on each side.
struct ScalarRun {
  std::uint32_t place;
  std::array<std::array<std::uint32_t, 4>, 2> beside;  ///< The places at −2, −1, 1 and 2 along y, and along z.
  CellAddress address;                                 ///< In the lattice.
  std::uint16_t length;
  std::uint16_t level;
  std::int64_t height;  ///< Of the first cell, along the axis of buoyancy.

  template <int Axis>
  TACIT_INLINE std::array<Index, 4> neighbours(Index n) const {
    if constexpr (Axis == 0) return {place + n - 2, place + n - 1, place + n + 1, place + n + 2};
    const std::array<std::uint32_t, 4>& rows = beside[Axis == 2 ? 1 : 0];
    return {rows[0] + n, rows[1] + n, rows[2] + n, rows[3] + n};
  }
};

/// A cell has a bit for each of the four faces that lie between those neighbours, which is set if fluid of its own
/// level joins there.
TACIT_HD constexpr int bit_of_face(int axis, int number) { return 4 * axis + number; }

/// What the scalars know of the flow, by place. Single precision is enough, as both cells of a face see the same.
struct CarryingFlow {
  std::array<float*, 3> velocity;
  float* eddy_viscosity;  ///< Null without a subgrid model.
  const float* open_faces;

  TACIT_INLINE Point velocity_at(Index place) const {
    return {velocity[0][place], velocity[1][place], velocity[2] != nullptr ? velocity[2][place] : 0};
  }
};

/// What may change while a graph is replayed.
struct ScalarControls {
  double time_step = 0;
  double per_time_step = 0;
  double datum = 0;  ///< The value of fluid that the divergence makes or takes.
  double lowest = 0;
  double highest = 0;
  double return_rate = 0;  ///< Of what has been lost, for each unit of room().
  double stage_step = 0;   ///< Of the solids.

  friend bool operator==(const ScalarControls&, const ScalarControls&) = default;
};

/// Vanishes at the extremes, so that what is given back makes no new ones.
template <class V>
TACIT_INLINE V room(V value, V lowest, V highest) {
  return Lanes<V>::max((value - lowest) * (highest - value), V(0.0));
}

/// One scalar, in arrays that take turns. A step of the scalars has its own number.
struct ScalarArrays {
  double* values;
  float* rates;  ///< Of change, in the last step.
  double* lost;
  Index stride;
  const ScalarControls* controls;
  double diffusivity;
  double per_eddy_viscosity;

  TACIT_INLINE double* values_after(Index step) const { return values + (step & 1) * stride; }
  TACIT_INLINE float* rates_after(Index step) const { return rates + (step & 1) * stride; }
};

}  // namespace tacit::lbm
