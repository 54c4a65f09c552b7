// The Thomas algorithm for systems with their own matrices, a strip at a time.
#pragma once

#include "tridiagonal/scratch.hpp"
#include "tridiagonal/sweep.hpp"

namespace tacit::tridiagonal {

/// After the sweep down all rows but the last.
template <class V, class T>
Attempt close_periodic(Sweep<V, T, true>& sweep, const Systems<T>& strip, bool forced) {
  using Periodic = Sweep<V, T, true>;
  const Index last = strip.n - 1;
  if (!sweep.resolve_spikes() && !forced) return Attempt::untouched;
  const Systems<T> row = strip.band(last, 1);
  const Row<typename Periodic::Values> closing{sweep.read_row(row.lower), sweep.read_row(row.diagonal),
                                               sweep.read_row(row.upper), sweep.read_row(row.rhs)};
  typename Periodic::Values x;
  for (int p = 0; p < Periodic::packs; ++p) {
    const ClosingRow<Number<V, T>> closed(
        sweep.bottom()[p], {closing.lower[p], closing.diagonal[p], closing.upper[p], closing.rhs[p]}, sweep.top()[p]);
    if (!closed.template stands<RealOf<T>>(forced)) return Attempt::untouched;
    x[p] = closed.x;
  }
  sweep.combine(x, x);
  sweep.write_row(last, x);
  return Attempt::solved;
}

/// Solves a strip if that is safe, or with `forced` possible. Periodic systems have two rows or more.
template <class V, class T>
Attempt attempt_strip(const Systems<T>& strip, bool forced) {
  const Scratch kept(Sweep<V, T, true>::kept_for(strip.n) * (strip.periodic ? 3 : 2) * sizeof(Number<V, T>));
  if (strip.periodic) {
    Sweep<V, T, true> sweep(strip.band(0, strip.n - 1), kept.as<Spiked<Number<V, T>>>());
    return sweep.down(forced) ? close_periodic(sweep, strip, forced) : Attempt::untouched;
  }
  Sweep<V, T, false> sweep(strip, kept.as<Eliminated<Number<V, T>>>());
  if (!sweep.down(forced)) return Attempt::untouched;
  return sweep.up(0, strip.n) ? Attempt::solved : Attempt::overflowed;
}

}  // namespace tacit::tridiagonal
