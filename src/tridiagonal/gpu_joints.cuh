// The joints of long systems: the last unknown of each tile. Once they are known, the tiles are independent.
#pragma once

#include "tridiagonal/gpu_job.cuh"
#include "tridiagonal/overlap.hpp"

namespace tacit::tridiagonal {

/// The overlap that the rows within `reach` of a joint call for. The whole warp takes part.
template <class T>
__device__ Index overlap_around(const Systems<T>& system, Index joint, Index reach) {
  Couplings<RealOf<T>> couplings;
  for (Index i = joint - reach + this_lane(); i <= joint + reach; i += warp_lanes) {
    const Row<T> row = system.extended_row(i);
    couplings.note(row.lower, row.diagonal, row.upper);
  }
  for (int half = 1; half < warp_lanes; half *= 2) {
    const int other = this_lane() ^ half;
    couplings.merge(
        {from_lane(couplings.lower, other), from_lane(couplings.upper, other), from_lane(couplings.both, other)});
  }
  return overlap_for(couplings);
}

/// A warp finds a joint from the rows that overlap it on either side, if they are dominant enough.
template <class T>
__global__ void decouple_joints(const __grid_constant__ Job<T> job) {
  constexpr int half_warp = warp_lanes / 2;
  const Index place = global_thread() / warp_lanes;
  const Index index = place / job.tiles;
  if (index >= job.systems.count) return;
  const Systems<T> system = job.systems.one(index);
  const Index joint = job.first_row_of(place % job.tiles + 1) - 1;

  const Index most_reach = job.options.forced() ? most_forced_overlap : Index{1} << (job.tile_shift - 1);
  Index reach = 16;
  Index overlap = no_overlap_suffices;
  while (overlap >= reach && reach < most_reach) overlap = overlap_around(system, joint, reach *= 4);

  T x = constant<T>(0);
  PivotWatch<RealOf<T>> watch;  // idle, since these rows are dominant
  if (overlap < reach) {
    // Half the lanes take the rows up to the joint. The last unknown of the other half is where the system is cut.
    const Index each = overlap / half_warp + 1;
    const Index first = joint + 1 + (this_lane() - half_warp) * each;
    Segment<T> segment = Segment<T>::of_row(system.extended_row(first));
    for (Index i = first + 1; i < first + each; ++i)
      segment.absorb(Segment<T>::of_row(system.extended_row(i)), true, watch);
    LaneTree<T> tree{warp_lanes};
    tree.reduce(segment, warp_lanes, watch);
    x = tree.middle.y;
  }
  if (this_lane() != half_warp) return;
  if (overlap >= reach || !is_finite(x)) return job.fall_back(index, job.options.forced() ? unsolved : exact_partition);
  job.joints[place] = x;
  if (overlap > job.report->overlap) atomicMax(&job.report->overlap, static_cast<int>(overlap));
}

/// A block finds all joints of a system exactly, by continuing the tree over the segments of its tiles.
template <class T>
__global__ void solve_joints(const __grid_constant__ Job<T> job) {
  const Index system = blockIdx.x;
  const int route = job.routes[system];
  __syncthreads();  // all have read the route before any changes it
  if (route == unsolved || (route == first_choice && job.method == TACIT_GTSV_DECOUPLED)) return;
  Segment<T>* const segments = job.segments + system * job.tiles;
  Spiked<T>* const middles = job.middles + system * job.tiles;
  T* const joints = job.joints + system * job.tiles;

  PivotWatch<RealOf<T>> watch;
  Index half = 1;
  for (; half < job.tiles; half *= 2) {
    for (Index t = 2 * half * threadIdx.x; t + half < job.tiles; t += 2 * half * blockDim.x)
      middles[t + half] = segments[t].absorb(segments[t + half], true, watch);
    __syncthreads();
  }
  if (threadIdx.x == 0) joints[job.tiles - 1] = segments[0].close(watch).last;
  while ((half /= 2) > 0) {
    __syncthreads();
    for (Index t = 2 * half * threadIdx.x; t + half < job.tiles; t += 2 * half * blockDim.x) {
      const T before = joints[(t == 0 ? job.tiles : t) - 1];
      joints[t + half - 1] = middles[t + half].value(before, joints[lesser(t + 2 * half, job.tiles) - 1]);
    }
  }
  if (!job.accepts(watch) || (threadIdx.x == 0 && !is_finite(joints[job.tiles - 1]))) job.fall_back(system, unsolved);
}

}  // namespace tacit::tridiagonal
