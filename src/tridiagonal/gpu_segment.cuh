// Cyclic reduction as a tree. Two adjacent segments of rows merge by eliminating the row between them, which is the
// order of cyclic reduction, but a segment needs nothing from outside itself. So the same step serves in registers,
// between lanes, between warps and between blocks. Unlike parallel cyclic reduction, it is stable under weak dominance.
#pragma once

#include <cuda_runtime.h>

#include "tridiagonal/elimination.hpp"

namespace tacit::tridiagonal {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

/// The unknown just before a segment, and its last one.
template <class T>
struct Bounds {
  T before;
  T last;
};

/// Rows of which all but the last are eliminated.
template <class T>
struct Segment {
  Spiked<T> first;  ///< In terms of the bounds.
  Row<T> last;      ///< Couples the bounds and the next segment's first unknown.

  /// Divided by its diagonal, so that every pivot can be judged against 1.
  __device__ static Segment of_row(const Row<T>& row) {
    const T inverse = inverse_of(row.diagonal);
    const bool in_range = magnitude(row.diagonal * inverse) > RealOf<T>(0.5);
    const T rhs = in_range ? row.rhs * inverse : constant<T>(std::numeric_limits<float>::quiet_NaN());
    return {Spiked<T>::after(), {row.lower * inverse, constant<T>(1), row.upper * inverse, rhs}};
  }

  /// Takes in the segment after this one, if that has any rows, and returns the unknown that was between them.
  __device__ Spiked<T> absorb(const Segment& next, bool has_rows, PivotWatch<RealOf<T>>& watch) {
    if (!has_rows) return Spiked<T>::after();
    const Row<T> row = joined(last, next.first);
    const T inverse = inverse_of(row.diagonal);
    watch.note(constant<T>(1), inverse);
    const Spiked<T> middle{row.rhs * inverse, row.lower * inverse, row.upper * inverse};
    first = middle.above(first);
    last = joined(middle, next.last);
    return middle;
  }

  /// Of a whole system. If it is not periodic, its corners are zero.
  __device__ Bounds<T> close(PivotWatch<RealOf<T>>& watch) const {
    const ClosingRow<T> closing(Spiked<T>::before(), last, first);
    watch.note(constant<T>(1), closing.inverse_pivot);
    return {closing.x, closing.x};
  }
};

template <class T>
__device__ T from_lane(T value, int lane) {
  if constexpr (is_complex<T>) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
  } else {
    return __shfl_sync(whole_warp, value, lane);
  }
}

template <class T>
__device__ Segment<T> from_lane(const Segment<T>& s, int lane) {
  return {{from_lane(s.first.y, lane), from_lane(s.first.v, lane), from_lane(s.first.w, lane)},
          {from_lane(s.last.lower, lane), from_lane(s.last.diagonal, lane), from_lane(s.last.upper, lane),
           from_lane(s.last.rhs, lane)}};
}

__device__ inline int this_lane() { return static_cast<int>(threadIdx.x % warp_lanes); }

/// The tree over one thread's rows, a power of two of them.
template <class T, int Rows>
struct RegisterTree {
  RegisterTree<T, Rows / 2> upper_half;
  RegisterTree<T, Rows / 2> lower_half;
  Spiked<T> middle;

  __forceinline__ __device__ Segment<T> reduce(const Row<T>* rows, int filled, PivotWatch<RealOf<T>>& watch) {
    Segment<T> segment = upper_half.reduce(rows, filled, watch);
    middle = segment.absorb(lower_half.reduce(rows + Rows / 2, filled - Rows / 2, watch), filled > Rows / 2, watch);
    return segment;
  }

  __forceinline__ __device__ void substitute(Bounds<T> bounds, T* x) const {
    const T between = middle.value(bounds.before, bounds.last);
    upper_half.substitute({bounds.before, between}, x);
    lower_half.substitute({between, bounds.last}, x + Rows / 2);
  }
};

template <class T>
struct RegisterTree<T, 1> {
  __device__ static Segment<T> reduce(const Row<T>* rows, int /*filled*/, PivotWatch<RealOf<T>>& /*watch*/) {
    return {Spiked<T>::after(), *rows};
  }
  __device__ static void substitute(Bounds<T> bounds, T* x) { *x = bounds.last; }
};

/// The trees over groups of `lanes` lanes, a power of two. The whole warp takes part.
template <class T>
struct LaneTree {
  int lanes;
  Spiked<T> middle = Spiked<T>::after();  ///< The unknown just before this lane's segment.

  /// The first `filled` lanes of this group have rows. All of its lanes get the result.
  __device__ Segment<T> reduce(Segment<T> own, int filled, PivotWatch<RealOf<T>>& watch) {
    const int place = this_lane() & (lanes - 1);
    for (int half = 1; half < lanes; half *= 2) {
      const Segment<T> other = from_lane(own, this_lane() ^ half);
      const Segment<T> next = (place & half) != 0 ? own : other;
      if ((place & half) != 0) own = other;
      const Spiked<T> between = own.absorb(next, first_of_second_half(place, half) < filled, watch);
      if (place == first_of_second_half(place, half)) middle = between;
    }
    return own;
  }

  /// From the group's bounds to this lane's.
  __device__ Bounds<T> substitute(Bounds<T> bounds) const {
    for (int half = lanes / 2; half > 0; half /= 2) {
      const T between = from_lane(middle.value(bounds.before, bounds.last), first_of_second_half(this_lane(), half));
      bounds = (this_lane() & half) != 0 ? Bounds<T>{between, bounds.last} : Bounds<T>{bounds.before, between};
    }
    return bounds;
  }

 private:
  __device__ static int first_of_second_half(int place, int half) { return (place & -half) | half; }
};

}  // namespace tacit::tridiagonal
