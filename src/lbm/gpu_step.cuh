// The kernels of a step. The physics is that of collision.hpp and links.hpp, as on the CPU.
#pragma once

#include "gpu/launch.cuh"
#include "lbm/collision.hpp"
#include "lbm/gpu_tables.hpp"
#include "lbm/half.hpp"

namespace tacit::lbm {

/// Everything about a step that a graph cannot freeze, to be worked out by each thread.
template <class Stored>
struct StepView {
  Stored* values;
  Index direction_stride;
  DriveRing drive_ring;
  gpu::StepNumber step;

  __device__ Populations<Stored> populations() const { return {values, direction_stride, step.value()}; }
  __device__ DriveTable drive() const { return drive_ring.table(step.value()); }
};

template <class T>
struct List {
  T* items;
  Index size;
};

template <class T>
List<T> list_of(const gpu::Array<T>& array) {
  return {array.data(), array.size};
}

/// A thread for each cell. Solid cells collide like fluid, and nobody reads the result.
template <int Q, class Stored, bool Forced>
__global__ void __launch_bounds__(gpu::block_threads)
    collide_cells(StepView<Stored> view, List<DevicePiece> pieces,
                  const __grid_constant__ Trt<Q, Arithmetic<Stored>> trt) {
  using Real = Arithmetic<Stored>;
  int low = 0;
  for (int high = static_cast<int>(pieces.size); high - low > 1;) {
    const int middle = (low + high) / 2;
    (pieces.items[middle].first_block <= blockIdx.x ? low : high) = middle;
  }
  const DevicePiece piece = pieces.items[low];
  const unsigned n = (blockIdx.x - piece.first_block) * gpu::block_threads + threadIdx.x;
  if (n >= piece.cells) return;
  const unsigned row = n / piece.row_cells;
  const CellAddress cell = piece.corner + Index3{n % piece.row_cells, row % piece.plane_rows, row / piece.plane_rows};

  const Populations<Stored> g = view.populations();
  std::array<Real, Q> values;
  unroll<Q>([&](auto i) { values[i] = static_cast<Real>(g.written(cell, opposite(i))); });
  collide<Q, Forced>(values, trt, [&](auto i, Real value) { g.written(cell, i) = static_cast<Stored>(value); });
}

/// No link reads what another fills, so all kinds share a launch.
template <class Stored>
__global__ void fill_links(StepView<Stored> view, List<CopyRun> runs, List<CopyRun> singles, List<Index> cuts,
                           CutLink* links) {
  Index n = gpu::thread_number();
  if (n < runs.size * SweepTables::run_length) {
    const CopyRun run = runs.items[n / SweepTables::run_length];
    const Index lane = n % SweepTables::run_length;
    if (lane < run.length) fill(run, lane, lane + 1, view.populations(), view.drive());
    return;
  }
  n -= runs.size * SweepTables::run_length;
  if (n < singles.size) return fill(singles.items[n], 0, 1, view.populations(), view.drive());
  n -= singles.size;
  if (n < cuts.size) fill(links[cuts.items[n]], view.populations());
}

template <int Q, class Stored>
__global__ void note_links(StepView<Stored> view, List<OpenCell> open_cells, List<Index> cuts, CutLink* links) {
  const Index n = gpu::thread_number();
  if (n < open_cells.size) return note<Q>(open_cells.items[n], view.populations(), view.drive());
  if (n - open_cells.size < cuts.size) note(links[cuts.items[n - open_cells.size]], view.populations());
}

template <class Stored>
__global__ void pack_halo(StepView<Stored> view, List<Slot> slots, Stored* message) {
  const Index n = gpu::thread_number();
  if (n < slots.size) message[n] = view.populations()[slots.items[n]];
}

template <class Stored>
__global__ void unpack_halo(StepView<Stored> view, List<Slot> slots, const Stored* message) {
  const Index n = gpu::thread_number();
  if (n < slots.size) view.populations()[slots.items[n]] = message[n];
}

/// A copy node would freeze the place in the ring, which moves with the step.
template <class Stored>
__global__ void fetch_drive_factors(StepView<Stored> view, DriveRing pinned) {
  const Index n = gpu::thread_number();
  if (n < pinned.factor_count)
    view.drive_ring.factors_of(view.step.value())[n] = pinned.factors_of(view.step.value())[n];
}

}  // namespace tacit::lbm
