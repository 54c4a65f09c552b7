// The kernels that measure a flow. They are replayed as a graph, and add to sums that start as zeros.
#pragma once

#include "gpu/exact_sum.cuh"
#include "solvers/lbm/step/gpu/gpu_access.cuh"
#include "solvers/lbm/step/gpu/gpu_readings.hpp"

namespace tacit::lbm {

/// A level's state at a step of the run, which a graph cannot freeze.
template <class Stored>
struct MeasuredState {
  Populations<Stored> at_any_step;
  int level;
  gpu::StepNumber run_step;

  __device__ Populations<Stored> populations() const {
    Populations<Stored> g = at_any_step;
    g.step = run_step.value() << level;
    return g;
  }
};

/// `earlier`, unless null, has an array for each component of the velocity, laid out as the populations are.
template <int Q, class Stored>
__global__ void sum_over_cells(MeasuredState<Stored> state, CellReadout<Arithmetic<Stored>> readout,
                               List<Stretch> stretches, Arithmetic<Stored>* earlier, DeviceCellSums* total) {
  const Populations<Stored> g = state.populations();
  DeviceCellSums mine;
  for_my_cells(stretches, [&](CellAddress cell, Index n) {
    const Moments<double> moments = moments_at<Q>(g, cell, readout);
    const double square = speed_squared(moments);
    mine.sums[CellSums::density].add(moments.density);
    mine.sums[CellSums::speed_squared].add(square);
    double change_squared = 0;
    unroll<dimensions_of(Q)>([&](auto axis) {
      mine.sums[CellSums::velocity_x + axis].add(moments.velocity[axis]);
      if (earlier == nullptr) return;
      Arithmetic<Stored>& before = earlier[axis * g.direction_stride + cell.place()];
      change_squared += (moments.velocity[axis] - before) * (moments.velocity[axis] - before);
      before = static_cast<Arithmetic<Stored>>(moments.velocity[axis]);
    });
    if (earlier != nullptr) mine.sums[CellSums::change_squared].add(change_squared);
    // Positive doubles are ordered as their bits are, with NaN on top.
    const auto bits = static_cast<unsigned long long>(__double_as_longlong(square)) & (~0ULL >> 1U);
    const unsigned long long key = (bits >> DeviceCellSums::offset_bits << DeviceCellSums::offset_bits) | n;
    if (key > mine.fastest) mine.fastest = key;
  });
  if (mine.fastest > total->fastest) atomicMax(&total->fastest, mine.fastest);
  unroll<CellSums::sum_count>([&](auto sum) { gpu::add_from_warp(total->sums[sum], mine.sums[sum]); });
}

template <int Q, class Stored>
__global__ void sample_means(MeasuredState<Stored> state, CellReadout<Arithmetic<Stored>> readout,
                             List<Stretch> stretches, Arithmetic<Stored>* means, MeanSteps steps) {
  const Populations<Stored> g = state.populations();
  const double weight = steps.weight(state.run_step.value());
  for_my_cells(stretches, [&](CellAddress cell, Index /*n*/) {
    add_to_means<dimensions_of(Q)>(means + cell.place(), g.direction_stride, moments_at<Q>(g, cell, readout), weight);
  });
}

/// A thread for each.
template <int Q, class Stored>
__global__ void read_probed_cells(MeasuredState<Stored> state, CellReadout<Arithmetic<Stored>> readout,
                                  List<Stretch> cells, Moments<double>* moments) {
  const Index n = gpu::thread_number();
  if (n < cells.size) moments[n] = moments_at<Q>(state.populations(), cells.items[n].address, readout);
}

__device__ inline int body_of(const PlacedWallLink& placed) { return placed.link.cut.body(); }
__device__ inline int body_of(const GeneralWallLink& link) { return link.cut.body(); }
__device__ inline int body_of(const PlacedSlipLink& placed) { return placed.link.body; }

template <class Stored>
__device__ void add_load(BodyLoad& load, const BodyFrame& frame, const PlacedSlipLink& placed,
                         Populations<Stored> /*g*/) {
  add_link_load(load, frame, {placed.cell.x, placed.cell.y, placed.cell.z},
                Cut(placed.link.direction, placed.link.body), flow_across(placed.link, placed.slips));
}

template <class Stored>
__device__ void add_load(BodyLoad& load, const BodyFrame& frame, const PlacedWallLink& placed, Populations<Stored> g) {
  add_link_load(load, frame, {placed.cell.x, placed.cell.y, placed.cell.z}, placed.link.cut,
                flow_across(placed.link, g));
}

template <class Stored>
__device__ void add_load(BodyLoad& load, const BodyFrame& frame, const GeneralWallLink& link, Populations<Stored> g) {
  add_link_load(load, frame, {link.cell.x, link.cell.y, link.cell.z}, link.cut, flow_across(link, g));
}

/// A warp takes a run of links. They mostly share their body, and then the warp adds to its load just once.
template <class Stored, class Link>
__global__ void sum_loads(MeasuredState<Stored> state, List<Link> links, Index links_per_warp, const BodyFrame* frames,
                          BodyLoad* loads) {
  const Index first = gpu::thread_number() / gpu::warp_threads * links_per_warp;
  if (first >= links.size) return;
  const Index end = first + links_per_warp < links.size ? first + links_per_warp : links.size;
  const Populations<Stored> g = state.populations();
  const int last_body = body_of(links.items[end - 1]);
  BodyLoad load;
  for (Index n = first + threadIdx.x % gpu::warp_threads; n < end; n += gpu::warp_threads) {
    const int body = body_of(links.items[n]);
    if (body == Cut::no_body) continue;
    add_load(load, frames[body], links.items[n], g);
    if (body == (n + gpu::warp_threads < end ? body_of(links.items[n + gpu::warp_threads]) : last_body)) continue;
    unroll<load_sums>([&](auto part) { gpu::add_atomically(loads[body][part], load[part]); });
    load = {};
  }
  if (last_body == Cut::no_body) return;
  unroll<load_sums>([&](auto part) { gpu::add_from_warp(loads[last_body][part], load[part]); });
}

}  // namespace tacit::lbm
