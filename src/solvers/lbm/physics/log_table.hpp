// Two functions of a number between 0 and 1, as straight lines over short ranges. A cell then needs no iteration and
// no logarithm, and gets the same bits on any processor.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/portable.hpp"

namespace tacit::lbm {

/// A float's leading bits number the ranges, which makes them about equally wide on a logarithmic scale.
struct alignas(16) TableSegment {
  static constexpr std::uint32_t per_octave = 32;
  static constexpr std::uint32_t count = 80 * per_octave;

  /// The first and the last segment also take all that lies beyond them.
  TACIT_INLINE static std::uint32_t number_of(float argument) {
    const std::uint32_t leading = __builtin_bit_cast(std::uint32_t, argument) / width;
    return leading < first ? 0 : leading < first + count ? leading - first : count - 1;
  }
  static double start_of(std::uint32_t number) { return std::bit_cast<float>((first + number) * width); }

  std::array<float, 2> intercepts;
  std::array<float, 2> slopes;

 private:
  static constexpr std::uint32_t width = (1U << 23U) / per_octave;
  static constexpr std::uint32_t first = 127 * per_octave - count;
};

/// functions(argument) returns both values.
template <class Functions>
std::vector<TableSegment> tabulate(Functions functions) {
  std::vector<TableSegment> table(TableSegment::count);
  std::array<double, 2> low = functions(TableSegment::start_of(0));
  for (std::uint32_t n = 0; n < TableSegment::count; ++n) {
    const double from = TableSegment::start_of(n);
    const double to = TableSegment::start_of(n + 1);
    const bool is_flat = n == 0 || n + 1 == TableSegment::count;
    const std::array<double, 2> high = is_flat ? low : functions(to);
    for (const int which : {0, 1}) {
      const double slope = (high[which] - low[which]) / (to - from);
      table[n].intercepts[which] = static_cast<float>(low[which] - slope * from);
      table[n].slopes[which] = static_cast<float>(slope);
    }
    low = high;
  }
  return table;
}

/// Real is the type of one lane of V.
template <class Real, class V>
TACIT_INLINE std::array<V, 2> look_up(const TableSegment* table, V argument) {
  constexpr int lanes = std::is_same_v<V, Real> ? 1 : sizeof(V) / sizeof(Real);  // NOLINT(*-sizeof-expression)
  using Lanes = std::array<Real, lanes>;
  const auto arguments = __builtin_bit_cast(Lanes, argument);
  std::array<Lanes, 2> intercepts;
  std::array<Lanes, 2> slopes;
  for (int lane = 0; lane < lanes; ++lane) {
    const TableSegment segment = table[TableSegment::number_of(static_cast<float>(arguments[lane]))];
    unroll<2>([&](auto which) TACIT_INLINE_LAMBDA {
      intercepts[which][lane] = segment.intercepts[which];
      slopes[which][lane] = segment.slopes[which];
    });
  }
  return {multiply_add(__builtin_bit_cast(V, slopes[0]), argument, __builtin_bit_cast(V, intercepts[0])),
          multiply_add(__builtin_bit_cast(V, slopes[1]), argument, __builtin_bit_cast(V, intercepts[1]))};
}

}  // namespace tacit::lbm
