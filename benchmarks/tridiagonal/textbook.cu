// Cyclic reduction as it is usually written, with a thread for each row of a level. Short systems take a block each and
// work in shared memory. Longer ones work in global memory, with a launch for each level.
#include "gpu/launch.cuh"
#include "gpu_solvers.hpp"

namespace tacit::tridiagonal_bench {
namespace {

constexpr int most_shared_rows = 2 * gpu::block_threads;

/// Eliminates the rows at distance `stride` from the k-th row that survives.
__device__ void reduce_row(const DeviceSystems& s, Index system, Index k, Index stride) {
  const Index row = 2 * stride * (k + 1) - 1;
  const Index i = s.shape.at(system, row);
  const Index above = s.shape.at(system, row - stride);
  const bool last = row + stride >= s.shape.n;
  const Index below = last ? i : s.shape.at(system, row + stride);
  const double p = s.lower[i] / s.diagonal[above];
  const double q = last ? 0 : s.upper[i] / s.diagonal[below];
  s.diagonal[i] = fma(-q, s.lower[below], fma(-p, s.upper[above], s.diagonal[i]));
  s.rhs[i] = fma(-q, s.rhs[below], fma(-p, s.rhs[above], s.rhs[i]));
  s.lower[i] = -p * s.lower[above];
  s.upper[i] = -q * s.upper[below];
}

/// Solves the k-th row that was eliminated at this stride.
__device__ void substitute_row(const DeviceSystems& s, Index system, Index k, Index stride) {
  const Index row = stride * (2 * k + 1) - 1;
  const Index i = s.shape.at(system, row);
  const double above = row >= stride ? s.rhs[s.shape.at(system, row - stride)] : 0;
  const double below = row + stride < s.shape.n ? s.rhs[s.shape.at(system, row + stride)] : 0;
  s.rhs[i] = fma(-s.upper[i], below, fma(-s.lower[i], above, s.rhs[i])) / s.diagonal[i];
}

TACIT_HD Index rows_of_level(Index n, Index stride) { return stride == n ? 1 : n / (2 * stride); }

__global__ void solve_in_shared_memory(DeviceSystems global) {
  __shared__ std::array<std::array<double, most_shared_rows>, 4> arrays;
  const Index n = global.shape.n;
  const DeviceSystems s{{n, 1}, arrays[0].data(), arrays[1].data(), arrays[2].data(), arrays[3].data()};
  for (Index row = threadIdx.x; row < n; row += blockDim.x) {
    const Index i = global.shape.at(blockIdx.x, row);
    s.lower[row] = global.lower[i];
    s.diagonal[row] = global.diagonal[i];
    s.upper[row] = global.upper[i];
    s.rhs[row] = global.rhs[i];
  }
  for (int stride = 1, rows = static_cast<int>(n / 2); stride < n; stride *= 2, rows /= 2) {
    __syncthreads();
    if (static_cast<int>(threadIdx.x) < rows) reduce_row(s, 0, threadIdx.x, stride);
  }
  for (int stride = static_cast<int>(n); stride > 0; stride /= 2) {
    __syncthreads();
    if (stride * (2 * threadIdx.x + 1) <= n) substitute_row(s, 0, threadIdx.x, stride);
  }
  __syncthreads();
  for (Index row = threadIdx.x; row < n; row += blockDim.x) global.rhs[global.shape.at(blockIdx.x, row)] = s.rhs[row];
}

__global__ void solve_level(DeviceSystems s, Index stride, bool reducing) {
  const Index rows = rows_of_level(s.shape.n, stride);
  const Index thread = gpu::thread_number();
  if (thread >= rows * s.shape.count) return;
  if (reducing) return reduce_row(s, thread / rows, thread % rows, stride);
  substitute_row(s, thread / rows, thread % rows, stride);
}

}  // namespace

GpuSolver textbook_cyclic_reduction(gpu::Device& device, const DeviceSystems& systems) {
  const auto queue = [systems, stream = device.main_stream()] {
    const Shape shape = systems.shape;
    if (shape.n <= most_shared_rows) {
      cudaLaunchConfig_t config{};
      config.gridDim = dim3(static_cast<unsigned>(shape.count));
      config.blockDim = dim3(static_cast<unsigned>(shape.n / 2));
      config.stream = static_cast<cudaStream_t>(stream.handle.get());
      return gpu::check(cudaLaunchKernelEx(&config, solve_in_shared_memory, systems));
    }
    const auto level = [&](Index stride, bool reducing) {
      gpu::launch(solve_level, shape.count * rows_of_level(shape.n, stride), stream, systems, stride, reducing);
    };
    for (Index stride = 1; stride < shape.n; stride *= 2) level(stride, true);
    for (Index stride = shape.n; stride > 0; stride /= 2) level(stride, false);
  };
  return {"textbook", queue};
}

}  // namespace tacit::tridiagonal_bench
