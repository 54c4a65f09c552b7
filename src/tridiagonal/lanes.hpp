// A strip is the systems that one sweep takes side by side: a few SIMD packs of them, or a single one.
// Its V is a Batch or a scalar accordingly.
#pragma once

#include <cstring>

#include "core/simd.hpp"
#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

template <class T>
using BatchOf = Batch<RealOf<T>>;

template <class V, class T>
struct Strip {
  static constexpr bool scalar = std::floating_point<V>;
  static constexpr Index lanes = sizeof(V) / sizeof(RealOf<T>);
  /// Four registers of each array hide the latency of a row, and leave registers enough.
  static constexpr int packs = scalar ? 1 : 4 * sizeof(V) / sizeof(Number<V, T>);
  static constexpr Index width = lanes * packs;
};

template <class T>
inline constexpr Index strip_width = Strip<BatchOf<T>, T>::width;

/// So few are solved faster one by one than in a strip that is nearly empty.
inline constexpr Index most_systems_without_lanes = 2;

/// Strips that are swept together, a chunk of rows at a time, so that interleaved systems are read in long runs.
inline constexpr Index most_strips_in_tile = 32;

/// Rows of a strip, in each of which its systems are adjacent.
template <class T>
struct Panel {
  T* data;
  Index stride;

  T* row(Index i) const { return data + i * stride; }
};

template <class V, class Source, int... Lane>
[[gnu::always_inline]] inline V shuffled(V a, V b, Source /*source*/, std::integer_sequence<int, Lane...> /*lanes*/) {
  return V(__builtin_shufflevector(a.data, b.data, Source{}(Lane)...));
}

/// Lane i of the result is lane source(i) of a and b laid end to end.
template <class V, class Source>
[[gnu::always_inline]] inline V shuffled(V a, V b, Source source) {
  return shuffled(a, b, source, std::make_integer_sequence<int, V::size>{});
}

template <class V, class T>
[[gnu::always_inline]] inline Number<V, T> load_pack(const T* from) {
  if constexpr (std::floating_point<V>) {
    return *from;
  } else if constexpr (is_complex<T>) {
    const V low = V::load_unaligned(&from->re);
    const V high = V::load_unaligned(&from[V::size / 2].re);
    return {shuffled(low, high, [](int i) { return 2 * i; }), shuffled(low, high, [](int i) { return 2 * i + 1; })};
  } else {
    return V::load_unaligned(from);
  }
}

template <class N, class T>
[[gnu::always_inline]] inline void store_pack(T* to, N value) {
  using V = RealOf<N>;
  if constexpr (std::floating_point<V>) {
    *to = value;
  } else if constexpr (is_complex<T>) {
    shuffled(value.re, value.im, [](int i) { return i / 2 + i % 2 * V::size; }).store_unaligned(&to->re);
    shuffled(value.re, value.im, [](int i) {
      return (i + V::size) / 2 + i % 2 * V::size;
    }).store_unaligned(&to[V::size / 2].re);
  } else {
    value.store_unaligned(to);
  }
}

template <class V, class T>
[[gnu::always_inline]] inline Number<V, T> broadcast(T value) {
  if constexpr (is_complex<T>) {
    return {V(value.re), V(value.im)};
  } else {
    return V(value);
  }
}

/// Asks for one row of a strip. The address need not exist.
template <class V, class T>
[[gnu::always_inline]] inline void prefetch_row(const T* row) {
  constexpr Index line = 64 / sizeof(T);
  if constexpr (!Strip<V, T>::scalar) {
    for (Index i = 0; i < Strip<V, T>::width; i += line) __builtin_prefetch(row + i, 0, 2);
  }
}

}  // namespace tacit::tridiagonal
