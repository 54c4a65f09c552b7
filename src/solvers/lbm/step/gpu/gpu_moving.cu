#include "solvers/lbm/step/gpu/gpu_moving.hpp"

#include <limits>

#include "gpu/exact_sum.cuh"
#include "solvers/lbm/step/lattice.hpp"

namespace tacit::lbm {

/// A warp for each stretch. A thread whose cell no body grips touches no population. The two strides are
/// the same. If nvcc knew that, it would keep all addresses in registers from the loads to the stores.
template <int Q, class Stored, class Real = Arithmetic<Stored>>
__global__ void grip_cells(const __grid_constant__ MovingView view, CoveredState state, Index stride,
                           Index target_stride, List<Stretch> stretches) {
  const Index warp = gpu::thread_number() / gpu::warp_threads;
  const Index lane = threadIdx.x % gpu::warp_threads;
  if (warp >= stretches.size || lane >= stretches.items[warp].length) return;
  const Populations<Stored> g{static_cast<Stored*>(state.values), stride, state.substep.of(state.run_step.value())};
  const Pose* poses = view.poses(state.drive.factors_of(g.step));
  const Cover cover = view.cover<dimensions_of(Q)>(stretches.items[warp].first + Index3{lane, 0, 0}, poses);
  if (!cover.is_gripped()) return;

  const CellAddress cell = stretches.items[warp].address + lane;
  std::array<Real, Q> values;
  unroll<Q>([&](auto i) { values[i] = static_cast<Real>(g.written(cell, i)); });
  const Vec3<Real> momentum = momentum_of<Q>(values);
  const Vec3<Real> pull = grip_on(view, cover, poses[cover.body], momentum).pull(momentum);
  const Populations<Stored> targets{g.values, target_stride, g.step};
  push<Q, Real>(values, pull, [&](auto i, Real value) {
    targets.written(cell, i) = static_cast<Stored>(value);
    return value;
  });
}

/// A warp takes several stretches. It adds to the load of the first body once, and its threads to those of others.
template <int Q, class Stored>
__global__ void sum_covered_loads(const __grid_constant__ MovingView view, CoveredState state, Index stride,
                                  List<Stretch> stretches, CellForce<Arithmetic<Stored>> force, BodyLoad* loads) {
  const Index warps = static_cast<Index>(gridDim.x) * (gpu::block_threads / gpu::warp_threads);
  const Index lane = threadIdx.x % gpu::warp_threads;
  const Populations<Stored> g{static_cast<Stored*>(state.values), stride, state.substep.of(state.run_step.value())};
  const Pose* poses = view.poses(state.drive.factors_of(g.step));
  std::array<ExactSum, 6> sums;
  int body = 0;
  const auto turn_to = [&](int next) {
    if (next == body) return;
    unroll<6>([&](auto part) {
      gpu::add_atomically(loads[view.bodies[body].number][part], sums[part]);
      sums[part] = {};
    });
    body = next;
  };
  for (Index n = gpu::thread_number() / gpu::warp_threads; n < stretches.size; n += warps) {
    const Stretch& stretch = stretches.items[n];
    if (lane >= stretch.length) continue;
    const Cover cover = view.cover<dimensions_of(Q)>(stretch.first + Index3{lane, 0, 0}, poses);
    if (!cover.is_gripped()) continue;
    turn_to(cover.body);
    const std::array<double, 6> terms = covered_load<Q>(view, cover, poses[body], g, stretch.address + lane, force);
    unroll<6>([&](auto part) { sums[part].add(terms[part]); });
  }
  turn_to(0);
  unroll<6>([&](auto part) { gpu::add_from_warp(loads[view.bodies[0].number][part], sums[part]); });
}

namespace {

template <class Visit>
void with_types(const FlowCase& flow, Visit visit) {
  with_stencil(flow.q, [&](auto q) { with_storage(flow.execution.precision, [&](auto value) { visit(q, value); }); });
}

}  // namespace

DeviceMovingBodies::DeviceMovingBodies(const Level& level, const Mesh& mesh, gpu::Device& device)
    : level_(level), mesh_(mesh), view_(mesh.moving->view) {
  if (view_.count == 0) return;
  std::vector<MovingView::Body> bodies(view_.bodies, view_.bodies + view_.count);
  const auto upload = [&](const auto& list) {
    const auto copy = device.upload(list);
    lists_.push_back(copy.memory);
    return copy.data();
  };
  for (auto body = bodies.begin(); const TabulatedBody& table : mesh.moving->tables)
    (body++)->table = table.view(upload);
  bodies_ = device.upload(bodies);
  view_.bodies = bodies_.data();
  swept_ = device.upload(warp_stretches(mesh.layout, std::array{mesh.moving->swept},
                                        mesh.layout.pieces(std::numeric_limits<Index>::max())));
}

void DeviceMovingBodies::grip(List<Stretch> stretches, const CoveredState& state, const gpu::Stream& stream) const {
  with_types(level_.flow, [&]<int Q, class Stored>(std::integral_constant<int, Q> /*q*/, Stored /*value*/) {
    gpu::launch(grip_cells<Q, Stored>, stretches.size * gpu::warp_threads, stream, view_, state,
                mesh_.layout.direction_stride(), mesh_.layout.direction_stride(), stretches);
  });
}

void DeviceMovingBodies::add_loads(const CoveredState& state, void* extras, BodyLoad* loads,
                                   const gpu::Stream& stream) const {
  const Index warps = std::min<Index>(ceil_div(swept_.size, 8), 8192);
  with_types(level_.flow, [&]<int Q, class Stored>(std::integral_constant<int, Q> /*q*/, Stored /*value*/) {
    gpu::launch(sum_covered_loads<Q, Stored>, warps * gpu::warp_threads, stream, view_, state,
                mesh_.layout.direction_stride(), list_of(swept_),
                mesh_.cell_force(level_.flow, static_cast<Arithmetic<Stored>*>(extras)), loads);
  });
}

}  // namespace tacit::lbm
