// Loads and stores of a SIMD batch of populations, at any alignment.
#pragma once

#include <array>

#include "core/simd.hpp"
#include "lbm/half.hpp"

namespace tacit::lbm {

template <std::floating_point Real>
TACIT_INLINE Batch<Real> load_batch(const Real* place) {
  return Batch<Real>::load_unaligned(place);
}

template <std::floating_point Real>
TACIT_INLINE void store_batch(Real* place, Batch<Real> values) {
  values.store_unaligned(place);
}

TACIT_INLINE Batch<float> load_batch(const Half* place) {
#if defined(__AVX512F__)
  return Batch<float>(_mm512_maskz_cvtph_ps(0xffff, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(place)))) *
         (1 / Half::scale);
#elif defined(__F16C__)
  return Batch<float>(_mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(place)))) * (1 / Half::scale);
#else
  std::array<float, Batch<float>::size> lanes;
  for (float& lane : lanes) lane = static_cast<float>(*place++);
  return Batch<float>::load_unaligned(lanes.data());
#endif
}

TACIT_INLINE void store_batch(Half* place, Batch<float> values) {
#if defined(__AVX512F__)
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(place),
                      _mm512_maskz_cvtps_ph(0xffff, values * Half::scale, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__F16C__)
  _mm_storeu_si128(reinterpret_cast<__m128i*>(place), _mm256_cvtps_ph(values * Half::scale, _MM_FROUND_TO_NEAREST_INT));
#else
  std::array<float, Batch<float>::size> lanes;
  values.store_unaligned(lanes.data());
  for (const float lane : lanes) *place++ = Half(lane);
#endif
}

}  // namespace tacit::lbm
