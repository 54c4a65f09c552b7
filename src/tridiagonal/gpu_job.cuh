// What the kernels of one call share. The host never learns what they find, so they steer each other through the
// workspace.
#pragma once

#include "tridiagonal/gpu_segment.cuh"

namespace tacit::tridiagonal {

inline constexpr int usual_block_threads = 256;

__device__ inline Index global_thread() { return static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x; }

/// At the start of the workspace. All zeros when a call begins.
struct DeviceReport {
  unsigned long long first_failure;  ///< Inverted, so that the largest is that of the first system.
  unsigned methods;
  int overlap;

  __device__ void note(Index system, Status status, unsigned method) {
    if (status != TACIT_GTSV_OK) {
      atomicMax(&first_failure, ~(static_cast<unsigned long long>(system) << 8 | status));
    } else if ((methods & method) != method) {  // looking first spares nearly all threads the atomic
      atomicOr(&methods, method);
    }
  }

  Outcome outcome() const {
    Outcome result;
    if (first_failure != 0)
      result.note(static_cast<Index>(~first_failure >> 8), static_cast<Status>(~first_failure & 0xff));
    result.methods = methods;
    result.overlap = (methods & TACIT_GTSV_DECOUPLED) != 0 ? overlap : 0;
    return result;
  }
};

/// How far a system has had to fall back. It only ever rises.
enum Route : int { first_choice, exact_partition, tiles_unsolved, unsolved };

template <class T>
struct Job {
  Systems<T> systems;
  Options options;
  unsigned method;  ///< The first choice.
  int tile_shift;   ///< A tile has 2^tile_shift rows of each of 2^system_shift systems.
  int system_shift;
  Index tiles;  ///< Along each system.

  DeviceReport* report;
  int* routes;
  // For each tile of systems that are partitioned:
  bool* tile_unsolved;
  T* joints;  ///< Its last unknown.
  Segment<T>* segments;
  Spiked<T>* middles;
  /// For the sweeps of a thread per system, and afterwards for the factors of `pivoting_threads` systems at a time.
  std::byte* spare;
  Index pivoting_threads;

  __device__ void fall_back(Index system, Route route) const { atomicMax(routes + system, route); }
  __device__ Index first_row_of(Index tile) const { return lesser(tile << tile_shift, systems.n); }
  __device__ Bounds<T> bounds_of(Index system, Index tile) const {
    return {joints[system * tiles + (tile == 0 ? tiles : tile) - 1], joints[system * tiles + tile]};
  }
  __device__ bool accepts(const PivotWatch<RealOf<T>>& watch) const {
    return options.forced() || watch.template safe<RealOf<T>>(systems.n);
  }
};

}  // namespace tacit::tridiagonal
