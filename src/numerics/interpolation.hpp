// Cubic interpolation on uniform grids, for scalars and SIMD batches. Positions count nodes, and lane k of a batch
// reads k places further along the row.
//
// A cubic has four terms, but which four depends on the side of the node that a position is on. So five are summed,
// one with weight 0: lanes within a cell of the same node then share their loads, and nothing is gathered.
#pragma once

#include <array>

#include "core/lanes.hpp"
#include "core/vec3.hpp"

namespace tacit {

/// How far beyond the first and the last node values are read, besides a batch's further lanes.
inline constexpr Index interpolation_reach = 2;

/// The weights of the nodes −2 to 2, at an offset from −1 to 1.
template <class V>
using Window = std::array<V, 5>;

/// Six times the B-splines, to go with TridiagonalPlan::for_splines.
struct BSplines {
  template <class V>
  TACIT_INLINE static Window<V> at(V offset) {
    const V square = offset * offset;
    const V cube = square * offset;
    const V size = fabs(cube);
    const V ahead = V(0.5) * (size + cube);
    const V even = multiply_add(V(3), square, multiply_add(V(-2), size, V(1)));
    const V odd = multiply_add(V(3), offset, -cube);
    return {size - ahead, even - odd, multiply_add(V(-6), square, multiply_add(V(3), size, V(4))), even + odd, ahead};
  }
};

/// The cubic through the four nearest values.
struct Lagrange {
  template <class V>
  TACIT_INLINE static Window<V> at(V offset) {
    const V square = offset * offset;
    const V bow = multiply_add(square, V(1.0 / 12), V(-1.0 / 12));
    const V both = bow * fabs(offset);
    const V tilt = bow * offset;
    const V even = multiply_add(V(0.5), square, V(-4) * both);
    const V odd = multiply_add(V(0.5), offset, V(-2) * tilt);
    return {both - tilt, even - odd, multiply_add(V(6), both, V(1) - square), even + odd, both + tilt};
  }
};

/// Also for a position that is not finite, so that a run that has blown up reads nothing out of bounds.
TACIT_INLINE Index nearest_node(double position) {
  return fabs(position) < 1e9 ? static_cast<Index>(rint(position)) : 0;
}

TACIT_INLINE Index wrapped(Index node, Index period) {
  return node >= 0 && node < period ? node : node - floor_div(node, period) * period;
}

/// On an axis that ends, a position beyond it is moved onto the end.
template <class V>
TACIT_INLINE V clamped(V position, Index nodes) {
  return fmin(fmax(position, V(0)), V(static_cast<double>(nodes - 1)));
}

template <class V>
TACIT_INLINE V weighted_sum(const Window<V>& weights, const double* centre, Index stride) {
  V sum = weights[0] * load<V>(centre - 2 * stride);
  unroll<4>([&](int k)
                TACIT_INLINE_LAMBDA { sum = multiply_add(weights[k + 1], load<V>(centre + (k - 1) * stride), sum); });
  return sum;
}

/// Lines of `nodes` values that are `stride` apart. Unless they are periodic, positions lie within them.
struct SplineLines {
  const double* coefficients;
  Index stride;
  Index nodes;

  template <class V>
  TACIT_INLINE V at(Index column, V position) const {
    const Index node = nearest_node(lane_of(position, 0));
    const V offset = position - V(static_cast<double>(node));
    if constexpr (lane_count<V>() > 1) {
      if (any(fabs(offset) > V(1))) [[unlikely]]
        return lane_by_lane<V>([&](int lane) { return at(column + lane, lane_of(position, lane)); });
    }
    return weighted_sum(BSplines::at(offset), coefficients + wrapped(node, nodes) * stride + column, stride);
  }
};

/// `Count` planes that lie `spacing` apart, with rows that are periodic.
template <class Basis, int Count>
struct InterpolatedPlanes {
  const double* values;
  Index spacing;
  Index stride;
  Index rows;
  Index columns;

  /// `row` lies within the plane, and `column` is that of lane 0 plus each lane's own shift.
  template <class V>
  TACIT_INLINE std::array<V, Count> at(V row, V column) const {
    const Index i = nearest_node(lane_of(row, 0));
    const Index j = nearest_node(lane_of(column, 0));
    const V row_offset = row - V(static_cast<double>(i));
    const V column_offset = column - V(static_cast<double>(j));
    std::array<V, Count> results;
    if constexpr (lane_count<V>() > 1) {
      if (any(fmax(fabs(row_offset), fabs(column_offset)) > V(1))) [[unlikely]] {
        std::array<double, Count * lane_count<V>()> apart;
        for (int lane = 0; lane < lane_count<V>(); ++lane)
          at_one(lane_of(row, lane), lane_of(column, lane) + lane, &apart[lane], lane_count<V>());
        unroll<Count>([&](int n) TACIT_INLINE_LAMBDA { results[n] = load<V>(&apart[n * lane_count<V>()]); });
        return results;
      }
    }
    const Window<V> across = Basis::at(row_offset);
    const Window<V> along = Basis::at(column_offset);
    const double* centre = values + i * stride + wrapped(j, columns);
    unroll<Count>([&](int n) TACIT_INLINE_LAMBDA {
      const double* first = centre + n * spacing - 2 * stride;
      results[n] = across[0] * weighted_sum(along, first, 1);
      unroll<4>([&](int k) TACIT_INLINE_LAMBDA {
        results[n] = multiply_add(across[k + 1], weighted_sum(along, first + (k + 1) * stride, 1), results[n]);
      });
    });
    return results;
  }

  [[gnu::noinline]] void at_one(double row, double column, double* results, int result_stride) const {
    const std::array<double, Count> found = at(row, column);
    for (int n = 0; n < Count; ++n) results[n * result_stride] = found[n];
  }
};

}  // namespace tacit
