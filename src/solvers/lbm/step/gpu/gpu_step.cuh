// The kernels of a step around the collision. The physics is that of the files of links, cell_force.hpp and sponge.hpp.
#pragma once

#include "gpu/launch.cuh"
#include "solvers/lbm/physics/half.hpp"
#include "solvers/lbm/physics/sponge.hpp"
#include "solvers/lbm/physics/wall_model.hpp"
#include "solvers/lbm/step/gpu/gpu_tables.hpp"

namespace tacit::lbm {

static_assert(warp_lanes == gpu::warp_threads);

__device__ inline std::uint32_t lane_number() { return threadIdx.x % warp_lanes; }

/// Everything about a step that a graph cannot freeze, to be worked out by each thread.
template <class Stored>
struct StepView {
  Stored* values;
  Index direction_stride;
  DriveRing drive_ring;
  gpu::StepNumber run_step;
  Substep substep;

  __device__ Index step() const { return substep.of(run_step.value()); }
  __device__ Populations<Stored> populations() const { return {values, direction_stride, step()}; }
  __device__ DriveTable drive() const { return drive_ring.table(step()); }
};

/// A warp for each stretch, which has a warp's cells at most. `means` has an array for each axis.
template <int Q, class Stored, class Real = Arithmetic<Stored>>
__global__ void damp_cells(StepView<Stored> view, List<Stretch> stretches, Vec3<const double*> rates, double forgetting,
                           Real* means) {
  const Index warp = gpu::thread_number() / gpu::warp_threads;
  const Index n = gpu::thread_number() % gpu::warp_threads;
  if (warp >= stretches.size || n >= stretches.items[warp].length) return;
  const Index3 first = stretches.items[warp].first;
  const CellAddress cell = stretches.items[warp].address + n;

  const Populations<Stored> g = view.populations();
  std::array<Real, Q> values;
  Vec3<Real> mean;
  unroll<Q>([&](auto i) { values[i] = static_cast<Real>(g.written(cell, i)); });
  unroll<dimensions_of(Q)>([&](auto axis) { mean[axis] = means[axis * g.direction_stride + cell.place()]; });
  damp<Q, Real>(values, mean,
                {static_cast<Real>(rates.x[first.x + n]), static_cast<Real>(rates.y[first.y]),
                 static_cast<Real>(rates.z[first.z])},
                static_cast<Real>(sponge_weight(forgetting, g.step)));
  unroll<Q>([&](auto i) { g.written(cell, i) = static_cast<Stored>(values[i]); });
  unroll<dimensions_of(Q)>([&](auto axis) { means[axis * g.direction_stride + cell.place()] = mean[axis]; });
}

/// A warp for each stretch, which has a warp's cells at most.
template <int Q, class Stored, class Real = Arithmetic<Stored>>
__global__ void push_cells(StepView<Stored> view, List<Stretch> stretches, CellForce<Real> force) {
  const Index warp = gpu::thread_number() / gpu::warp_threads;
  if (warp >= stretches.size || lane_number() >= stretches.items[warp].length) return;
  const CellAddress cell = stretches.items[warp].address + lane_number();

  const Populations<Stored> g = view.populations();
  std::array<Real, Q> values;
  unroll<Q>([&](auto i) { values[i] = static_cast<Real>(g.written(cell, i)); });
  Vec3<Real> due{0, 0, 0};
  unroll<dimensions_of(Q)>([&](auto axis) {
    if (force[axis].applied == nullptr) return;
    force[axis].update(cell.place(), view.drive().factors);
    due[axis] = force[axis].applied[cell.place()];
    if constexpr (carries_remainder<Stored>) due[axis] += force[axis].remainder[cell.place()];
  });
  const Vec3<Real> lost = push<Q, Real>(values, due, [&](auto i, Real value) {
    return static_cast<Real>(g.written(cell, i) = static_cast<Stored>(value));
  });
  unroll<dimensions_of(Q)>([&](auto axis) {
    if (carries_remainder<Stored> && force[axis].applied != nullptr) force[axis].remainder[cell.place()] = lost[axis];
  });
}

/// A warp for each stretch, which has a warp's cells at most.
template <int Q, class Stored, class Real = Arithmetic<Stored>>
__global__ void lift_cells(StepView<Stored> view, List<Stretch> stretches, BuoyantForce<Real> force) {
  const Index warp = gpu::thread_number() / gpu::warp_threads;
  if (warp >= stretches.size || lane_number() >= stretches.items[warp].length) return;
  lift<Q, Real>(view.populations(), stretches.items[warp].address, lane_number(), force);
}

/// A thread for each cell of the wall layer. Unless it `advances`, it only finds the slips that are unknown.
template <int Q, class Stored, class Real = Arithmetic<Stored>>
__global__ void mix_wall_layer(StepView<Stored> view, ByColumn<LayerRecord> cells, Index count, WallModel<Real> model,
                               Slip* slips, bool advances) {
  if (gpu::thread_number() >= count) return;
  const LayerRecord cell = cells[gpu::thread_number()];
  Vec3<float> motion = cell.wall.velocity;
  if (cell.extras.drive != LayerExtras::none) motion = in_single(view.drive().parts(cell.extras.drive));
  const Vec3<float>& normal = cell.wall.normal;
  const NearWall<Real> wall{{normal.x, normal.y, normal.z}, cell.wall.distance, {motion.x, motion.y, motion.z}};

  const Populations<Stored> g = view.populations();
  std::array<Real, Q> values{};
  unroll<Q - 1>([&](auto i) { values[i + 1] = static_cast<Real>(g.written(cell.address, i + 1)); });
  const Vec3<Real> asked = model.template mix<Q>(values, wall, [&](auto i, Real value) {
    if (advances) g.written(cell.address, i) = static_cast<Stored>(value);
  });
  if (cell.extras.slip != LayerExtras::none) model.follow(slips[cell.extras.slip], asked);
}

template <class Stored>
__device__ void save_wall(const WallLink& link, Populations<Stored> g) {
  save(link, g.array(link.cut.direction()), g.array(opposite(link.cut.direction())));
}

template <int Q, class Stored>
__global__ void save_links(StepView<Stored> view, List<Index> open, OpenCell* open_cells, MeanOutflow mean,
                           ByColumn<WallLink> walls, Index wall_count, List<Index> kept,
                           GeneralWallLink* general_walls) {
  const Populations<Stored> g = view.populations();
  Index n = gpu::thread_number();
  if (n < open.size) return save<Q>(open_cells[open.items[n]], g, view.drive(), mean);
  n -= open.size;
  if (n < wall_count) return save_wall(walls[n], g);
  n -= wall_count;
  if (n < kept.size) save(general_walls[kept.items[n]], g);
}

template <int Q, class Stored>
__global__ void save_openings(StepView<Stored> view, List<Index> cells, OpeningLists lists, MeanOutflow mean) {
  const Index n = gpu::thread_number();
  if (n < cells.size) save<Q>(lists, cells.items[n], view.populations(), view.drive(), mean);
}

template <class Stored>
__global__ void return_lost_mass(StepView<Stored> view, List<LeakyCell> cells) {
  const Index n = gpu::thread_number();
  if (n < cells.size) return_mass(cells.items[n], view.populations(), view.drive());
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
  if (n < pinned.factor_count) view.drive_ring.factors_of(view.step())[n] = pinned.factors_of(view.step())[n];
}

}  // namespace tacit::lbm
