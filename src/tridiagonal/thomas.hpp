// The Thomas algorithm for systems with their own matrices, one in each SIMD lane.
#pragma once

#include <span>

#include "tridiagonal/scratch.hpp"
#include "tridiagonal/sweep.hpp"

namespace tacit::tridiagonal {

enum class Attempt { untouched, solved, overflowed };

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
    if (!is_finite(closed.x) || !(forced || closed.watch.template safe<RealOf<T>>(1))) return Attempt::untouched;
    x[p] = closed.x;
  }
  sweep.combine(x, x);
  sweep.write_row(last, x);
  return Attempt::solved;
}

/// Solves the strips for which that is safe, or with `forced` possible, and says of each what happened.
template <class V, bool Periodic, class T>
void attempt_tile(const Systems<T>& tile, bool forced, std::span<Attempt> attempts) {
  using StripSweep = Sweep<V, T, Periodic>;
  constexpr Index width = StripSweep::width;
  constexpr Index chunk = StripSweep::chunk_rows;
  const Index n = Periodic ? tile.n - 1 : tile.n;
  const Index strips = std::ssize(attempts);
  const auto strip = [&](Index s) { return tile.some(s * width, std::min(width, tile.count - s * width)); };
  const Index kept_each = StripSweep::kept_for(n + 1);  // the spare row spreads the strips over the cache's sets
  const Scratch scratch(strips * kept_each * sizeof(typename StripSweep::Kept));
  std::array<StripSweep, Strip<V, T>::scalar ? 1 : most_strips_in_tile> sweeps;
  for (Index s = 0; s < strips; ++s) {
    sweeps[s] = StripSweep(strip(s).band(0, n), scratch.as<typename StripSweep::Kept>() + s * kept_each);
    attempts[s] = Attempt::solved;
  }
  const auto for_each_live = [&](auto action) {
    for (Index s = 0; s < strips; ++s) {
      if (attempts[s] == Attempt::solved) attempts[s] = action(sweeps[s], s);
    }
  };

  for (Index first = 0; first < n; first += chunk) {
    for_each_live(
        [&](StripSweep& sweep, Index) { return sweep.down(first, forced) ? Attempt::solved : Attempt::untouched; });
  }
  if constexpr (Periodic) {
    for_each_live([&](StripSweep& sweep, Index s) { return close_periodic(sweep, strip(s), forced); });
  } else {
    for (Index first = (n - 1) / chunk * chunk; first >= 0; first -= chunk) {
      for_each_live([&](StripSweep& sweep, Index) {
        sweep.up(first, std::min(chunk, n - first));
        return first > 0 || sweep.answers_finite() ? Attempt::solved : Attempt::overflowed;
      });
    }
  }
}

template <class V, class T>
void attempt_thomas(const Systems<T>& tile, bool forced, std::span<Attempt> attempts) {
  tile.periodic ? attempt_tile<V, true>(tile, forced, attempts) : attempt_tile<V, false>(tile, forced, attempts);
}

/// Of one system, with the same bits as in a lane. A periodic one has two rows or more.
template <class T>
Attempt attempt_thomas(const Systems<T>& system, bool forced) {
  Attempt attempt{};
  attempt_thomas<RealOf<T>>(system, forced, {&attempt, 1});
  return attempt;
}

}  // namespace tacit::tridiagonal
