// What a kernel over runs of cells needs of its number type V, besides arithmetic. A CPU adds the same for its batches.
#pragma once

#include "core/portable.hpp"

namespace tacit::lbm {

template <class V>
struct Lanes {
  template <class T>
  TACIT_INLINE static V load(const T* place) {
    return static_cast<V>(*place);
  }
  template <class T>
  TACIT_INLINE static void store(T* place, V value) {
    *place = static_cast<T>(value);
  }
  /// From one of more streams than a processor follows by itself.
  template <class T>
  TACIT_INLINE static V stream(const T* place) {
    return load(place);
  }
  TACIT_INLINE static V select(bool condition, V a, V b) { return condition ? a : b; }
  TACIT_INLINE static V min(V a, V b) { return a < b ? a : b; }
  TACIT_INLINE static V max(V a, V b) { return a > b ? a : b; }
  /// Of a whole number.
  TACIT_INLINE static bool has_bit(V number, int bit) { return (static_cast<int>(number) >> bit & 1) != 0; }
  /// Whether it pays to treat this value as a special case.
  TACIT_INLINE static bool are_all(V /*values*/, V /*value*/) { return false; }
};

}  // namespace tacit::lbm
