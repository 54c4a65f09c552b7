// Solves with a plan's factors: a thread for each right side, with the arithmetic of the CPU.
#pragma once

#include <array>

#include "tridiagonal/factors.hpp"
#include "tridiagonal/gpu_job.cuh"

namespace tacit::tridiagonal {

/// Right sides that fit are swept in shared memory, so that they cross global memory once, and coalesce in any layout.
template <class X>
inline constexpr int staged_elements = 40960 / sizeof(X);

template <class M, class X>
struct SubstitutionJob {
  Factors<M> factors;
  X* rhs;
  SideGroups sides;
  DeviceReport* report;  ///< May be null.
  int sides_per_block;
  bool staged;

  /// Odd, so that the sides start in different banks.
  TACIT_HD Index pitch() const { return factors.n | 1; }
  /// Whether adjacent threads take adjacent groups rather than adjacent sides.
  TACIT_HD bool groups_first() const {
    return sides.count == 1 || (sides.groups > 1 && sides.group_stride < sides.side_stride);
  }
};

template <class M, class X>
__forceinline__ __device__ Status substitute_side(const Factors<M>& factors, Index matrix, X* x, Index stride) {
  const Index n = factors.block_rows();
  X carried = constant<X>(0);
  for (Index i = 0; i < n; ++i) x[i * stride] = carried = factors.row(i, matrix).down(x[i * stride], carried);
  carried = constant<X>(0);
  for (Index i = n - 1; i >= 0; --i) x[i * stride] = carried = factors.row(i, matrix).up(x[i * stride], carried);
  if (factors.periodic) {
    const X closing = x[n * stride] = factors.row(n, matrix).close(x[n * stride], x[(n - 1) * stride], carried);
    for (Index i = 0; i < n; ++i) x[i * stride] = factors.row(i, matrix).correct(x[i * stride], closing);
  }
  return is_finite(x[0]) ? TACIT_GTSV_OK : TACIT_GTSV_NOT_FINITE;
}

/// Calls move(element in global memory, its index in shared memory) for the block's sides, in the order that coalesces.
template <class M, class X, class Move>
__forceinline__ __device__ void for_each_staged(const SubstitutionJob<M, X>& job, X* const* starts, Move move) {
  const auto n = static_cast<unsigned>(job.factors.n);
  const auto sides = static_cast<unsigned>(job.sides_per_block);
  const bool rows_first = job.sides.row_stride < (job.groups_first() ? job.sides.group_stride : job.sides.side_stride);
  for (unsigned element = threadIdx.x; element < n * sides; element += blockDim.x) {
    const unsigned side = rows_first ? element / n : element % sides;
    const unsigned row = rows_first ? element % n : element / sides;
    if (starts[side] != nullptr) move(starts[side][row * job.sides.row_stride], side * job.pitch() + row);
  }
}

template <class M, class X>
__global__ void substitute_sides(const __grid_constant__ SubstitutionJob<M, X> job) {
  __shared__ std::array<X, staged_elements<X>> staged;
  __shared__ std::array<X*, usual_block_threads> starts;
  const SideGroups& sides = job.sides;
  const Index number = Index{blockIdx.x} * job.sides_per_block + threadIdx.x;
  const bool exists = static_cast<int>(threadIdx.x) < job.sides_per_block && number < sides.count * sides.groups;
  const Index group = job.groups_first() ? number % sides.groups : number / sides.count;
  const Index side = job.groups_first() ? number / sides.groups : number % sides.count;
  const Index matrix = job.factors.matrix_of(sides, group);
  X* const x = job.rhs + group * sides.group_stride + side * sides.side_stride;
  const bool in_table = exists && job.factors.treatments[matrix].in_table();

  Status status = TACIT_GTSV_OK;
  if (job.staged) {
    starts[threadIdx.x] = in_table ? x : nullptr;
    __syncthreads();
    for_each_staged(job, starts.data(), [](X& element, Index at) { staged[at] = element; });
    __syncthreads();
    if (in_table) status = substitute_side(job.factors, matrix, &staged[threadIdx.x * job.pitch()], 1);
    __syncthreads();
    for_each_staged(job, starts.data(), [](X& element, Index at) { element = staged[at]; });
  } else if (in_table) {
    status = substitute_side(job.factors, matrix, x, sides.row_stride);
  }
  if (!exists) return;
  if (!in_table) status = job.factors.solve_pivoted(matrix, x, sides.row_stride);
  if (job.report != nullptr)
    job.report->note(group * sides.count + side, status, in_table ? TACIT_GTSV_THOMAS : TACIT_GTSV_PIVOTING);
}

}  // namespace tacit::tridiagonal
