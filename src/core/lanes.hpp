// Loads, stores and sums for code whose number type V is a scalar or, after core/simd.hpp, a SIMD batch.
#pragma once

#include <array>

#include "core/portable.hpp"

namespace tacit {

template <class V, class Real>
TACIT_INLINE V load(const Real* from) {
  if constexpr (std::floating_point<V>) {
    return *from;
  } else {
    return V::load_unaligned(from);
  }
}

template <class V, class Real>
TACIT_INLINE void store(Real* to, const V& value) {
  if constexpr (std::floating_point<V>) {
    *to = value;
  } else {
    value.store_unaligned(to);
  }
}

template <class V>
TACIT_INLINE auto sum_of_lanes(const V& value) {
  if constexpr (std::floating_point<V>) {
    return value;
  } else {
    return add_lanes(value);
  }
}

template <class V>
TACIT_HD constexpr int lane_count() {
  if constexpr (std::floating_point<V>) {
    return 1;
  } else {
    return V::size;
  }
}

template <class V>
TACIT_INLINE auto lane_of(const V& value, [[maybe_unused]] int lane) {
  if constexpr (std::floating_point<V>) {
    return value;
  } else {
    return value.get(lane);
  }
}

/// The V whose lane k is value_of(k).
template <class V, class ValueOf>
TACIT_INLINE V lane_by_lane(ValueOf value_of) {
  std::array<decltype(value_of(0)), lane_count<V>()> values;
  for (int lane = 0; lane < lane_count<V>(); ++lane) values[lane] = value_of(lane);
  return load<V>(values.data());
}

}  // namespace tacit
