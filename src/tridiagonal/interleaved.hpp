// The Thomas algorithm on a wide tile of interleaved systems, a row at a time, with the arithmetic of a Sweep.
#pragma once

#include "tridiagonal/elimination.hpp"
#include "tridiagonal/lanes.hpp"
#include "tridiagonal/scratch.hpp"

namespace tacit::tridiagonal {

/// The systems fill whole packs. Nothing is written to them until the sweep down has been judged.
template <class T, bool Periodic>
class TileSweep {
 public:
  explicit TileSweep(const Systems<T>& tile)
      : tile_(tile),
        n_(Periodic ? tile.n - 1 : tile.n),
        packs_(tile.count / lanes),
        scratch_((n_ + 1) * pitch() * sizeof(Kept)) {}

  Attempt run(bool forced) const {
    if (!down(forced)) return Attempt::untouched;
    if constexpr (Periodic) {
      return close(forced);
    } else {
      return up();
    }
  }

 private:
  using V = BatchOf<T>;
  using N = Number<V, T>;
  using Kept = std::conditional_t<Periodic, Spiked<N>, Eliminated<N>>;
  static constexpr Index lanes = V::size;

  /// The spare pack moves each row to other sets of the cache.
  Index pitch() const { return packs_ + 1; }
  /// From row −1 on.
  Kept* kept(Index row) const { return scratch_.as<Kept>() + (row + 1) * pitch(); }

  bool down(bool forced) const {
    const Index packs = packs_;
    PivotWatch<V> watch;
    if constexpr (Periodic) std::fill_n(kept(-1), packs, Spiked<N>::before());
    for (Index i = 0; i < n_; ++i) {
      const Systems<T> in = tile_.band(i, 1);
      const Kept* const above = kept(i - 1);
      Kept* const out = kept(i);
      for (Index p = 0; p < packs; ++p) {
        Row<N> row = load_row<V>(in, p * lanes);
        if constexpr (Periodic) {
          Eliminated<N> state{above[p].w, above[p].y};
          const N inverse = state.advance(row);
          watch.note(row.diagonal, inverse);
          out[p] = {state.y, next_spike(above[p].v, row.lower * inverse, state.u, watch), state.u};
        } else {
          Eliminated<N> state;
          if (i == 0) row.lower = constant<N>(0);
          if (i > 0) state = {above[p].u, above[p].y};
          watch.note(row.diagonal, state.advance(row));
          out[p] = {state.u, state.y};
        }
      }
      if (!forced && !watch.template safe<RealOf<T>>(n_)) return false;
    }
    return std::all_of(kept(n_ - 1), kept(n_ - 1) + packs, [](const Kept& row) { return is_finite(row.y); });
  }

  Attempt up() const {
    const Index packs = packs_;
    const Panel<T> rhs{tile_.rhs, tile_.row_stride};
    for (Index p = 0; p < packs; ++p) store_pack(rhs.row(n_ - 1) + p * lanes, kept(n_ - 1)[p].y);
    for (Index i = n_ - 2; i >= 0; --i) {
      const Kept* const row = kept(i);
      for (Index p = 0; p < packs; ++p) {
        const N below = load_pack<V, T>(rhs.row(i + 1) + p * lanes);
        store_pack(rhs.row(i) + p * lanes, minus_product(row[p].y, row[p].u, below));
      }
    }
    for (Index p = 0; p < packs; ++p) {
      if (!is_finite(load_pack<V, T>(rhs.data + p * lanes))) return Attempt::overflowed;
    }
    return Attempt::solved;
  }

  /// Substitutes in the kept rows, and says whether their weights are safe.
  bool resolve_spikes() const {
    const Index packs = packs_;
    V heaviest(0.0F);
    for (Index i = n_ - 1; i >= 0; --i) {
      Kept* const row = kept(i);
      const Kept* const below = kept(i + 1);
      for (Index p = 0; p < packs; ++p) {
        row[p] = i == n_ - 1 ? Spiked<N>::after().above(row[p]) : below[p].above(row[p]);
        heaviest = greater(row[p].weight(), heaviest);
      }
    }
    return in_all_lanes(heaviest <= V(heaviest_safe_weight));
  }

  Attempt close(bool forced) const {
    if (!resolve_spikes() && !forced) return Attempt::untouched;
    const Index packs = packs_;
    const Panel<T> rhs{tile_.rhs, tile_.row_stride};
    Kept* const last = kept(-1);
    for (Index p = 0; p < packs; ++p) {
      const ClosingRow<N> closing(kept(n_ - 1)[p], load_row<V>(tile_.band(n_, 1), p * lanes), kept(0)[p]);
      if (!closing.template stands<RealOf<T>>(forced)) return Attempt::untouched;
      last[p].y = closing.x;
    }
    for (Index i = 0; i < n_; ++i) {
      const Kept* const row = kept(i);
      for (Index p = 0; p < packs; ++p) store_pack(rhs.row(i) + p * lanes, row[p].value(last[p].y, last[p].y));
    }
    for (Index p = 0; p < packs; ++p) store_pack(rhs.row(n_) + p * lanes, last[p].y);
    return Attempt::solved;
  }

  Systems<T> tile_;
  Index n_;  ///< Without a periodic system's closing row.
  Index packs_;
  Scratch scratch_;
};

template <class T>
Attempt attempt_tile(const Systems<T>& tile, bool forced) {
  return tile.periodic ? TileSweep<T, true>(tile).run(forced) : TileSweep<T, false>(tile).run(forced);
}

}  // namespace tacit::tridiagonal
