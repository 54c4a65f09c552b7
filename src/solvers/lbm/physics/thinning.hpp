// The relaxation rates of a fluid whose viscosity depends on the shear rate γ̇ = √(2 S:S).
//
// A cell knows its stress Π = −2 τ S / 3, but τ itself depends on S. That equation is solved during set-up, into a
// table over Π:Π. So a cell needs no iteration, no power and no memory of its last step.
#pragma once

#include <cstdint>

#include "solvers/lbm/physics/moments.hpp"

namespace tacit::lbm {

/// Of the stress, and of the moments of third order.
template <class V>
struct Rates {
  V even;
  V odd;
};

/// The rates over a short range of Π:Π, as straight lines. A float's leading bits number the ranges, which makes
/// them about equally wide on a logarithmic scale.
struct alignas(16) RateSegment {
  static constexpr std::uint32_t per_octave = 32;
  static constexpr std::uint32_t count = 80 * per_octave;  // up to Π:Π = 1

  /// The first and the last segment also take all that lies beyond them.
  TACIT_INLINE static std::uint32_t number_of(float square) {
    const std::uint32_t leading = __builtin_bit_cast(std::uint32_t, square) / width;
    return leading < first ? 0 : leading < first + count ? leading - first : count - 1;
  }
  static double start_of(std::uint32_t number) { return std::bit_cast<float>((first + number) * width); }

  Rates<float> intercept;
  Rates<float> slope;

 private:
  static constexpr std::uint32_t width = (1U << 23U) / per_octave;
  static constexpr std::uint32_t first = 127 * per_octave - count;
};

/// Π:Π without the trace, which is sound and not shear.
template <int Dimensions, class Real, class V>
TACIT_INLINE V deviator_squared(const Stress<V>& stress) {
  const V mean = V(Real{1} / Dimensions) * (stress.normal.x + stress.normal.y + stress.normal.z);
  V square = V(2.0F) * dot(stress.shear, stress.shear);
  unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
    square = multiply_add(stress.normal[axis] - mean, stress.normal[axis] - mean, square);
  });
  return square;
}

template <int Dimensions, class Real, class V>
TACIT_INLINE Rates<V> look_up_rates(const RateSegment* table, const Stress<V>& stress) {
  constexpr int lanes = std::is_same_v<V, Real> ? 1 : sizeof(V) / sizeof(Real);  // NOLINT(*-sizeof-expression)
  using Lanes = std::array<Real, lanes>;
  const V square = deviator_squared<Dimensions, Real>(stress);
  const auto squares = __builtin_bit_cast(Lanes, square);
  Rates<Lanes> intercept;
  Rates<Lanes> slope;
  for (int lane = 0; lane < lanes; ++lane) {
    const RateSegment segment = table[RateSegment::number_of(static_cast<float>(squares[lane]))];
    intercept.even[lane] = segment.intercept.even;
    intercept.odd[lane] = segment.intercept.odd;
    slope.even[lane] = segment.slope.even;
    slope.odd[lane] = segment.slope.odd;
  }
  return {multiply_add(__builtin_bit_cast(V, slope.even), square, __builtin_bit_cast(V, intercept.even)),
          multiply_add(__builtin_bit_cast(V, slope.odd), square, __builtin_bit_cast(V, intercept.odd))};
}

}  // namespace tacit::lbm
