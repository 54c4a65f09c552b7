// Spelling for code that is compiled for scalars, SIMD batches and GPU threads alike.
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#define TACIT_HD __host__ __device__
#else
#define TACIT_HD
#endif

#define TACIT_INLINE [[gnu::always_inline]] inline TACIT_HD
#define TACIT_INLINE_LAMBDA __attribute__((always_inline))

namespace tacit {

/// a·b + c, rounded as the SIMD overload rounds it: once where the processor can, otherwise twice.
template <std::floating_point Real>
TACIT_INLINE Real multiply_add(Real a, Real b, Real c) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__CUDA_ARCH__)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// c − a·b, likewise.
template <std::floating_point Real>
TACIT_INLINE Real multiply_subtract(Real a, Real b, Real c) {
  return multiply_add(-a, b, c);
}

template <class Body, int... I>
TACIT_INLINE void unroll(Body& body, std::integer_sequence<int, I...> /*indices*/) {
  (body(std::integral_constant<int, I>{}), ...);
}

/// Calls body(0) … body(Count − 1), each index a compile-time constant.
template <int Count, class Body>
TACIT_INLINE void unroll(Body body) {
  unroll(body, std::make_integer_sequence<int, Count>{});
}

}  // namespace tacit
