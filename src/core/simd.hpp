// SIMD batches. Include this before the physics templates that are to be instantiated on them.
#pragma once

// GCC 12 takes the undefined operand of its own AVX-512 intrinsics for a mistake.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

#include "core/portable.hpp"

namespace tacit {

template <class Real>
using Batch = xsimd::batch<Real>;

// These must round as the scalar ones do. Whether xsimd's own fuse depends on its version and on the processor: fnma
// does not for NEON, and neither does for AVX-VNNI, or for AVX-512 in xsimd 8.

template <class Real>
TACIT_INLINE Batch<Real> multiply_add(Batch<Real> a, Batch<Real> b, Batch<Real> c) {
#if defined(__AVX512F__)
  if constexpr (std::is_same_v<Real, float>) return _mm512_fmadd_ps(a, b, c);
  if constexpr (std::is_same_v<Real, double>) return _mm512_fmadd_pd(a, b, c);
#elif defined(__FMA__)
  if constexpr (std::is_same_v<Real, float>) return _mm256_fmadd_ps(a, b, c);
  if constexpr (std::is_same_v<Real, double>) return _mm256_fmadd_pd(a, b, c);
#elif defined(__ARM_FEATURE_FMA)
  return xsimd::fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <class Real>
TACIT_INLINE Batch<Real> multiply_subtract(Batch<Real> a, Batch<Real> b, Batch<Real> c) {
#if defined(__AVX512F__)
  if constexpr (std::is_same_v<Real, float>) return _mm512_fnmadd_ps(a, b, c);
  if constexpr (std::is_same_v<Real, double>) return _mm512_fnmadd_pd(a, b, c);
#elif defined(__FMA__)
  if constexpr (std::is_same_v<Real, float>) return _mm256_fnmadd_ps(a, b, c);
  if constexpr (std::is_same_v<Real, double>) return _mm256_fnmadd_pd(a, b, c);
#elif defined(__ARM_FEATURE_FMA)
  return xsimd::fma(-a, b, c);
#else
  return c - a * b;
#endif
}

/// Without it, a call of store() would find xsimd's own, which demands alignment.
template <class Real>
TACIT_INLINE void store(Real* to, const Batch<Real>& value) {
  value.store_unaligned(to);
}

/// xsimd has renamed its own between the versions that we build with.
template <class Real>
TACIT_INLINE Real add_lanes(Batch<Real> value) {
#if XSIMD_VERSION_MAJOR >= 9
  return xsimd::reduce_add(value);
#else
  return xsimd::hadd(value);
#endif
}

inline const char* instruction_set() { return xsimd::default_arch::name(); }

/// While it lives, this thread treats denormal numbers as zero. They arise ahead of every wave that runs into
/// fluid at rest, and x86 processors take up to a hundred times longer over them.
class FlushDenormals {
 public:
#ifdef __SSE2__
  FlushDenormals() { _mm_setcsr(saved_ | flush_results | flush_operands); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x0040;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace tacit
