// A plan's sweeps over right sides that are adjacent in each row, in place.
#pragma once

#include <array>

#include "tridiagonal/factors.hpp"
#include "tridiagonal/lanes.hpp"

namespace tacit::tridiagonal {

/// The sides share a matrix, or take consecutive ones. Pass it by value, so that no store can seem to change it.
template <class V, class M, class X, bool Shared>
struct PanelSubstitution {
  using N = Number<V, X>;
  static constexpr int strip_packs = Strip<V, X>::packs;
  static constexpr Index lanes = Strip<V, X>::lanes;

  Factors<M> factors;
  Index matrix;
  Panel<X> panel;
  Index packs;

  [[gnu::always_inline]] auto factor_row(Index i, Index pack) const {
    if constexpr (Shared) {
      return factors.row(i, matrix, [](const M* at) { return broadcast<V>(*at); });
    } else {
      return factors.row(i, matrix + pack * lanes, [](const M* at) { return load_pack<V>(at); });
    }
  }
  [[gnu::always_inline]] N get(Index i, Index pack) const { return load_pack<V, X>(panel.row(i) + pack * lanes); }
  [[gnu::always_inline]] void put(Index i, Index pack, N x) const { store_pack(panel.row(i) + pack * lanes, x); }

  /// Replaces row i by update(its factors, itself, other(pack)), and fetches row `ahead` into the cache.
  template <class Other, class Update>
  [[gnu::always_inline]] void update_row(Index i, Index ahead, Other other, Update update) const {
    [[maybe_unused]] auto shared_row = factor_row(i, 0);
    for (Index first = 0; first < packs; first += strip_packs) {
      prefetch_rows<V, X>(panel.row(ahead) + first * lanes);
      unroll<strip_packs>([&](int k) TACIT_INLINE_LAMBDA {
        const Index p = first + k;
        if constexpr (Shared) {
          put(i, p, update(shared_row, get(i, p), other(p)));
        } else {
          put(i, p, update(factor_row(i, p), get(i, p), other(p)));
        }
      });
    }
  }

  /// Each row of the block in turn, from `first` in steps of `step`, is updated with the one before it.
  template <class Update>
  [[gnu::always_inline]] void sweep(Index first, Index step, Update update) const {
    const Index end = first + step * factors.block_rows();
    if (packs * lanes >= narrowest_tile<X>) {
      update_row(
          first, first + step, [](Index) { return constant<N>(0); }, update);
      for (Index i = first + step; i != end; i += step)
        update_row(
            i, i + step, [&](Index p) { return get(i - step, p); }, update);
      return;
    }
    for (Index pack = 0; pack < packs; pack += strip_packs) {
      std::array<N, strip_packs> carried;
      unroll<strip_packs>([&](int k) TACIT_INLINE_LAMBDA { carried[k] = constant<N>(0); });
      for (Index i = first; i != end; i += step) {
        unroll<strip_packs>([&](int k) TACIT_INLINE_LAMBDA {
          carried[k] = update(factor_row(i, pack + k), get(i, pack + k), carried[k]);
          put(i, pack + k, carried[k]);
        });
      }
    }
  }

  /// Returns whether all is finite, for any NaN has in the end reached the first row.
  static bool run(const PanelSubstitution self) {
    const Index n = self.factors.block_rows();
    self.sweep(0, 1, [](const auto& row, N rhs, N above) TACIT_INLINE_LAMBDA { return row.down(rhs, above); });
    self.sweep(n - 1, -1, [](const auto& row, N y, N below) TACIT_INLINE_LAMBDA { return row.up(y, below); });
    if (self.factors.periodic) {
      for (Index p = 0; p < self.packs; ++p)
        self.put(n, p, self.factor_row(n, p).close(self.get(n, p), self.get(n - 1, p), self.get(0, p)));
      for (Index i = 0; i < n; ++i) {
        self.update_row(
            i, i + 1, [&](Index p) { return self.get(n, p); },
            [](const auto& row, N x, N closing) TACIT_INLINE_LAMBDA { return row.correct(x, closing); });
      }
    }
    bool finite = true;
    for (Index p = 0; p < self.packs; ++p) finite &= is_finite(self.get(0, p));
    return finite;
  }
};

/// Solves adjacent strips, and returns whether all is finite.
template <class V, bool Shared, class M, class X>
bool substitute_panel(const Factors<M>& factors, Index matrix, Panel<X> panel, Index strips) {
  if constexpr (Shared && !Strip<V, X>::scalar && !std::is_same_v<M, X>) {
    // To a real matrix, a complex right side is two real ones.
    return substitute_panel<V, true, M, M>(factors, matrix, {&panel.data->re, 2 * panel.stride}, 2 * strips);
  } else {
    return PanelSubstitution<V, M, X, Shared>::run({factors, matrix, panel, strips * Strip<V, X>::packs});
  }
}

}  // namespace tacit::tridiagonal
