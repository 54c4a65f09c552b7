// The kernels that read and write the state between steps. Each gives a warp to a stretch of cells.
#pragma once

#include "gpu/launch.cuh"
#include "solvers/lbm/physics/cell_sums.hpp"
#include "solvers/lbm/step/gpu/gpu_tables.hpp"

namespace tacit::lbm {

/// Calls visit(address, offset) for this thread's cells. With fewer warps than stretches, each takes several.
template <class Visit>
__device__ void for_my_cells(List<Stretch> stretches, Visit visit) {
  const Index warps = static_cast<Index>(gridDim.x) * (gpu::block_threads / gpu::warp_threads);
  for (Index s = gpu::thread_number() / gpu::warp_threads; s < stretches.size; s += warps) {
    const Stretch stretch = stretches.items[s];
    for (Index n = threadIdx.x % gpu::warp_threads; n < stretch.length; n += gpu::warp_threads) {
      visit(stretch.address + n, stretch.offset + n);
    }
  }
}

/// Takes off the half step of both the constant force and the one that varies.
template <class Real>
struct CellReadout {
  Readout<Real> uniform;
  CellForce<Real> force;
  BuoyantForce<Real> buoyancy;
};

template <int Q, class Stored>
__device__ Moments<double> moments_at(Populations<Stored> g, CellAddress cell,
                                      const CellReadout<Arithmetic<Stored>>& readout) {
  std::array<Arithmetic<Stored>, Q> values;
  unroll<Q>([&](auto i) { values[i] = static_cast<Arithmetic<Stored>>(g.written(cell, i)); });
  auto moments = readout.uniform(values);
  unroll<dimensions_of(Q)>([&](auto axis) {
    take_half_force_off(readout.force[axis], cell.place(), moments.velocity[axis]);
    readout.buoyancy.take_half_off(axis, cell.place(), moments.velocity[axis]);
  });
  return {moments.density, {moments.velocity.x, moments.velocity.y, moments.velocity.z}};
}

template <class Stored>
__global__ void read_cells(Populations<Stored> g, int direction, List<Stretch> stretches, double* values) {
  for_my_cells(stretches,
               [&](CellAddress cell, Index n) { values[n] = static_cast<double>(g.written(cell, direction)); });
}

template <class Stored>
__global__ void write_cells(Populations<Stored> g, int direction, List<Stretch> stretches, const double* values) {
  for_my_cells(stretches,
               [&](CellAddress cell, Index n) { g.written(cell, direction) = static_cast<Stored>(values[n]); });
}

inline constexpr Index by_offset = -1;

/// Stores a cell where it lies in the layout, counted from `first_place`, unless that is `by_offset`.
template <int Q, class Stored>
__global__ void read_cell_moments(Populations<Stored> g, CellReadout<Arithmetic<Stored>> readout,
                                  List<Stretch> stretches, Index first_place, Moments<Arithmetic<Stored>>* moments) {
  using Real = Arithmetic<Stored>;
  for_my_cells(stretches, [&](CellAddress cell, Index n) {
    const auto [density, u] = moments_at<Q>(g, cell, readout);
    moments[first_place == by_offset ? n : cell.place() - first_place] = {
        static_cast<Real>(density), {static_cast<Real>(u.x), static_cast<Real>(u.y), static_cast<Real>(u.z)}};
  });
}

}  // namespace tacit::lbm
