// A strip is the systems that one sweep takes side by side: a few SIMD packs of them, or a single one.
// Its V is a Batch or a scalar accordingly.
#pragma once

#include "core/simd.hpp"
#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

template <class T>
using BatchOf = Batch<RealOf<T>>;

template <class V, class T>
struct Strip {
  static constexpr bool scalar = std::floating_point<V>;
  static constexpr Index lanes = scalar ? 1 : BatchOf<T>::size;
  /// Two hide much of a row's latency. More would push the strip and the one fetched behind it out of the cache.
  static constexpr int packs = scalar ? 1 : 2;
  static constexpr Index width = lanes * packs;
};

template <class T>
inline constexpr Index strip_width = Strip<BatchOf<T>, T>::width;

/// Interleaved systems are swept a row at a time in tiles of many strips, and so read in runs of a page.
template <class T>
inline constexpr Index widest_tile = 4096 / sizeof(T);
/// With fewer, a row would wait for the one above.
template <class T>
inline constexpr Index narrowest_tile = 3 * strip_width<T>;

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

template <class V, class T>
[[gnu::always_inline]] inline Row<Number<V, T>> load_row(const Systems<T>& panels, Index at) {
  return {load_pack<V>(panels.lower + at), load_pack<V>(panels.diagonal + at), load_pack<V>(panels.upper + at),
          load_pack<V, T>(panels.rhs + at)};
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

/// Asks for rows of a strip. They need not exist.
template <class V, class T, class... Rows>
[[gnu::always_inline]] inline void prefetch_rows(Rows... rows) {
  constexpr int line = 64 / sizeof(T);
  unroll<Strip<V, T>::scalar ? 0 : ceil_div(Strip<V, T>::width, line)>(
      [&](int k) TACIT_INLINE_LAMBDA { (__builtin_prefetch(rows + k * line, 0, 2), ...); });
}

}  // namespace tacit::tridiagonal
