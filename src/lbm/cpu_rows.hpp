// The SIMD loops along one row of cells.
#pragma once

#include "lbm/cpu_storage.hpp"
// Next, so that its templates see the SIMD overloads.
#include "lbm/collision.hpp"
#include "lbm/links.hpp"

namespace tacit::lbm {

template <int Q, class Stored>
class RowKernels {
 public:
  using Real = Arithmetic<Stored>;
  using V = Batch<Real>;
  static constexpr Index width = V::size;

  explicit RowKernels(const Relaxation& relaxation)
      : wide_(Trt<Q, V>::template make<Real>(relaxation)),
        narrow_(Trt<Q, Real>::template make<Real>(relaxation)),
        forced_(relaxation.force != Point{}) {}

  void stream_and_collide(const Populations<Stored>& g, const CellAddress& first, Index length) const {
    forced_ ? update<true>(g, first, length) : update<false>(g, first, length);
  }

  /// Writes δρ and the velocity's components to four arrays.
  void moments(Populations<Stored> g, CellAddress first, Index length, const std::array<Real*, 4>& out) const {
    const Row row = row_at(g, first);
    Index x = 0;
    for (; x + width <= length; x += width) {
      std::array<V, Q> values;
      unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = load_batch(row[i] + x); });
      const Moments<V> cells = moments_after_collision<Q>(values, wide_);
      cells.density.store_unaligned(out[0] + x);
      unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA { cells.velocity[axis].store_unaligned(out[axis + 1] + x); });
    }
    for (; x < length; ++x) {
      std::array<Real, Q> values;
      unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = static_cast<Real>(row[i][x]); });
      const Moments<Real> cell = moments_after_collision<Q>(values, narrow_);
      out[0][x] = cell.density;
      unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA { out[axis + 1][x] = cell.velocity[axis]; });
    }
  }

 private:
  /// Where the row's first cell writes each population, and reads the opposite one.
  using Row = std::array<Stored*, Q>;

  TACIT_INLINE static Row row_at(Populations<Stored> g, CellAddress first) {
    Row row;
    unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { row[i] = &g.written(first, i); });
    return row;
  }

  template <bool Forced, class Put>
  TACIT_INLINE void update_batch(const Row& row, Index x, Put put) const {
    std::array<V, Q> values;
    unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = load_batch(row[opposite(i)] + x); });
    collide<Q, Forced>(values, wide_, [&](auto i, V value) TACIT_INLINE_LAMBDA { put(row[i] + x, value); });
  }

  template <bool Forced>
  [[gnu::noinline]] void update(const Populations<Stored>& g, const CellAddress& first, Index length) const {
    if (length < width) return update_singly<Forced>(row_at(g, first), length);
    const Row row = row_at(g, first);
    Index x = 0;
    for (; x + width <= length; x += width) {
      update_batch<Forced>(row, x, [](Stored* place, V value) TACIT_INLINE_LAMBDA { store_batch(place, value); });
    }
    if (x == length) return;
    // The last batch overlaps the one before, whose cells it leaves as they are.
    std::array<Real, width> lanes;
    for (Index lane = 0; lane < width; ++lane) lanes[lane] = static_cast<Real>(lane);
    const auto is_new = V::load_unaligned(lanes.data()) >= V(static_cast<Real>(x + width - length));
    update_batch<Forced>(row, length - width, [&](Stored* place, V value) TACIT_INLINE_LAMBDA {
      store_batch(place, xsimd::select(is_new, value, load_batch(place)));
    });
  }

  template <bool Forced>
  [[gnu::noinline]] void update_singly(const Row& row, Index length) const {
    for (Index x = 0; x < length; ++x) {
      std::array<Real, Q> values;
      unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = static_cast<Real>(row[opposite(i)][x]); });
      collide<Q, Forced>(values, narrow_,
                         [&](auto i, Real value) TACIT_INLINE_LAMBDA { row[i][x] = static_cast<Stored>(value); });
    }
  }

  Trt<Q, V> wide_;
  Trt<Q, Real> narrow_;
  bool forced_;
};

}  // namespace tacit::lbm
