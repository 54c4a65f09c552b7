// Exact sums from many threads. Their words are integers, so the order of the atomic additions changes nothing.
#pragma once

#include "core/exact_sum.hpp"
#include "gpu/launch.cuh"

namespace tacit::gpu {

__device__ inline void add_atomically(ExactSum& total, ExactSum part) {
  for (int w = 0; w < ExactSum::word_count; ++w) {
    if (part.words()[w] == 0) continue;
    atomicAdd(reinterpret_cast<unsigned long long*>(total.words() + w),
              static_cast<unsigned long long>(part.words()[w]));
  }
}

/// The same, with one addition for the whole warp, all of whose threads must call it.
__device__ inline void add_from_warp(ExactSum& total, ExactSum part) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    ExactSum other;
    for (int w = 0; w < ExactSum::word_count; ++w) other.words()[w] = __shfl_down_sync(~0U, part.words()[w], distance);
    part += other;
  }
  if (threadIdx.x % warp_threads == 0) add_atomically(total, part);
}

}  // namespace tacit::gpu
