// In f16, scaling each population to and from its stored form would take a quarter of a GPU thread's arithmetic.
#pragma once

#include <algorithm>
#include <bit>

#include "gpu/launch.cuh"
#include "solvers/lbm/physics/half.hpp"
#include "solvers/lbm/physics/trt.hpp"

namespace tacit::lbm {

/// The population times Half::scale, as it is stored.
__device__ inline float scaled_value(Half stored) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(std::bit_cast<std::uint16_t>(stored)));
  return value;
#else
  return static_cast<float>(stored) * Half::scale;
#endif
}

__device__ inline Half from_scaled_value(float value) {
#ifdef __CUDA_ARCH__
  std::uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return std::bit_cast<Half>(bits);
#else
  return Half(value / Half::scale);
#endif
}

/// UniformTrt for populations that stay scaled, so that only their moments need scaling back. The scale is a power of
/// two, and changes no rounding.
template <int Q, bool Forced>
class ScaledTrt {
 public:
  explicit ScaledTrt(const Relaxation& rates) : half_force_(broadcast<float, float>(0.5 * rates.acceleration)) {
    const VaryingTrt<Q, float, float> general(rates);
    general.set(factors_, general.rates_at(static_cast<float>(rates.time)));
    const auto scale = [](auto&... arrays) {
      (std::ranges::for_each(arrays, [](float& factor) { factor *= Half::scale; }), ...);
    };
    scale(factors_.even, factors_.work, factors_.square, factors_.linear, factors_.even_force, factors_.odd_force);
  }

  template <class Put>
  __device__ void operator()(const std::array<Half, Q>& stored, Put put) const {
    std::array<float, Q> g;
    unroll<Q>([&](auto i) { g[i] = scaled_value(stored[i]); });
    Moments<float> moments = fold_pairs<Q>(g);
    moments.density *= 1 / Half::scale;
    unroll<dimensions_of(Q)>([&](auto axis) {
      float& u = moments.velocity[axis];
      u = Forced ? multiply_add(u, 1 / Half::scale, half_force_[axis]) : u * (1 / Half::scale);
    });
    factors_.template relax<Forced>(g, moments, half_force_,
                                    [&](auto i, float value) { put(i, from_scaled_value(value)); });
  }

 private:
  Vec3<float> half_force_;
  TrtFactors<Q, float> factors_;
};

}  // namespace tacit::lbm
