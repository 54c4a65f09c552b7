// The last kernel of a batch: pivots where the others gave up, and writes the report.
#pragma once

#include "tridiagonal/gpu_job.cuh"
#include "tridiagonal/pivoting.hpp"

namespace tacit::tridiagonal {

/// The rows between two known joints, as a system of their own. Writes the second joint.
template <class T>
__device__ Systems<T> cut_out_tile(const Job<T>& job, Index index, Index tile) {
  const Systems<T> system = job.systems.one(index);
  const Index first = job.first_row_of(tile);
  const Index joint = job.first_row_of(tile + 1) - 1;
  const Bounds<T> bounds = job.bounds_of(index, tile);
  const auto rhs = [&](Index i) -> T& { return system.rhs[i * system.row_stride]; };
  if (joint > first) {
    rhs(first) = minus_product(rhs(first), system.row(first).lower, bounds.before);
    rhs(joint - 1) = minus_product(rhs(joint - 1), system.row(joint - 1).upper, bounds.last);
  }
  rhs(joint) = bounds.last;
  Systems<T> inside = system.band(first, joint - first);
  inside.periodic = false;
  return inside;
}

/// Solves the whole system, or those of its tiles that are left.
template <class T>
__device__ Status pivot_remains(const Job<T>& job, Index index, bool whole, void* memory) {
  Status status = TACIT_GTSV_OK;
  for (Index tile = 0; tile < (whole ? 1 : job.tiles) && status == TACIT_GTSV_OK; ++tile) {
    if (whole || job.tile_unsolved[index * job.tiles + tile])
      status = solve_with_pivoting(whole ? job.systems.one(index) : cut_out_tile(job, index, tile), memory);
  }
  return status;
}

template <class T>
__global__ void finish_systems(const __grid_constant__ Job<T> job) {
  const Index thread = global_thread();
  if (thread >= job.pivoting_threads) return;
  for (Index index = thread; index < job.systems.count; index += job.pivoting_threads) {
    const int route = job.method == TACIT_GTSV_PIVOTING ? unsolved : job.routes[index];
    if (route <= exact_partition) {
      job.report->note(index, TACIT_GTSV_OK, route == first_choice ? job.method : TACIT_GTSV_PARTITION);
    } else if (job.options.allows(TACIT_GTSV_PIVOTING)) {
      void* const memory = job.spare + thread * PivotedFactors<T>::bytes(job.systems.n, job.systems.periodic);
      job.report->note(index, pivot_remains(job, index, route == unsolved, memory),
                       route == unsolved ? TACIT_GTSV_PIVOTING : TACIT_GTSV_PIVOTING | job.method);
    } else {
      job.report->note(index, job.systems.one(index).cause_of_failure(TACIT_GTSV_UNFIT_METHOD), 0);
    }
  }
}

}  // namespace tacit::tridiagonal
