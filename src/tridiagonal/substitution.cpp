#include "tridiagonal/substitution.hpp"

#include "tridiagonal/scratch.hpp"
#include "tridiagonal/staging.hpp"
#include "tridiagonal/threads.hpp"

namespace tacit::tridiagonal {
namespace {

/// The sweeps over one strip, in place. Its systems share a matrix, or take consecutive ones.
template <class V, class M, class X, bool Shared>
struct StripSubstitution {
  static constexpr int packs = Strip<V, X>::packs;
  static constexpr Index lanes = Strip<V, X>::lanes;
  using Values = std::array<Number<V, X>, packs>;

  Factors<M> factors;
  Index matrix;
  Panel<X> panel;

  [[gnu::always_inline]] auto factor_row(Index i, int pack) const {
    if constexpr (Shared) {
      return factors.row(i, matrix, [](const M* at) { return broadcast<V>(*at); });
    } else {
      return factors.row(i, matrix + pack * lanes, [](const M* at) { return load_pack<V>(at); });
    }
  }

  /// Zeros beyond the ends of the block.
  [[gnu::always_inline]] Values values_of(Index i) const {
    Values values;
    const bool inside = i >= 0 && i < factors.block_rows();
    unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
      values[p] = inside ? load_pack<V, X>(panel.row(i) + p * lanes) : constant<Number<V, X>>(0);
    });
    return values;
  }

  /// Replaces row i by update(its factors, itself, carried). All are read before any is written, since the compiler
  /// must assume that a write changes the factors.
  template <class Update>
  [[gnu::always_inline]] Values update_row(Index i, const Values& carried, Update update) const {
    Values values;
    unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
      values[p] = update(factor_row(i, p), load_pack<V, X>(panel.row(i) + p * lanes), carried[p]);
    });
    unroll<packs>([&](int p) TACIT_INLINE_LAMBDA { store_pack(panel.row(i) + p * lanes, values[p]); });
    return values;
  }

  /// Meanwhile fetches as many rows of `ahead`.
  static void down(const StripSubstitution strip, Index first, Index end, Panel<X> ahead) {
    Values y = strip.values_of(first - 1);
    for (Index i = first; i < end; ++i) {
      prefetch_row<V>(ahead.row(i));
      y = strip.update_row(i, y, [](auto row, auto rhs, auto above) { return row.down(rhs, above); });
    }
  }

  static void up(const StripSubstitution strip, Index first, Index end) {
    Values x = strip.values_of(end);
    for (Index i = end - 1; i >= first; --i)
      x = strip.update_row(i, x, [](auto row, auto y, auto below) { return row.up(y, below); });
  }

  /// After both sweeps. Returns whether all is finite, for any NaN has by then reached the first row.
  static bool finish(const StripSubstitution strip) {
    if (strip.factors.periodic) {
      const Index last = strip.factors.n - 1;
      const Values top = strip.values_of(0);
      Values closing = strip.values_of(last - 1);
      for (int p = 0; p < packs; ++p) {
        X* const at = strip.panel.row(last) + p * lanes;
        closing[p] = strip.factor_row(last, p).close(load_pack<V, X>(at), closing[p], top[p]);
        store_pack(at, closing[p]);
      }
      for (Index i = 0; i < last; ++i)
        strip.update_row(i, closing, [](auto row, auto x, auto x_last) { return row.correct(x, x_last); });
    }
    const Values top = strip.values_of(0);
    return std::all_of(top.begin(), top.end(), [](auto x) { return is_finite(x); });
  }
};

/// Solves adjacent strips of a panel, and returns whether all is finite. `ahead` is worth fetching meanwhile.
template <class V, bool Shared, class M, class X>
bool substitute_strips(const Factors<M>& factors, Index matrix, Panel<X> panel, Index strips, Panel<X> ahead) {
  if constexpr (Shared && !Strip<V, X>::scalar && !std::is_same_v<M, X>) {
    // To a real matrix, a complex right side is two real ones.
    const auto as_real = [](Panel<X> complex) { return Panel<M>{&complex.data->re, 2 * complex.stride}; };
    return substitute_strips<V, true>(factors, matrix, as_real(panel), strips, as_real(ahead));
  } else {
    using Sweeps = StripSubstitution<V, M, X, Shared>;
    constexpr Index width = Strip<V, X>::width;
    const Index n = factors.block_rows();
    const Index chunk = strips == 1 ? n : 8;
    const auto strip = [&](Index s) {
      return Sweeps{factors, Shared ? matrix : matrix + s * width, {panel.data + s * width, panel.stride}};
    };
    for (Index first = 0; first < n; first += chunk) {
      for (Index s = 0; s < strips; ++s)
        Sweeps::down(strip(s), first, std::min(first + chunk, n), {ahead.data + s * width, ahead.stride});
    }
    for (Index end = n; end > 0; end -= chunk) {
      for (Index s = 0; s < strips; ++s) Sweeps::up(strip(s), std::max<Index>(end - chunk, 0), end);
    }
    bool finite = true;
    for (Index s = 0; s < strips; ++s) finite &= Sweeps::finish(strip(s));
    return finite;
  }
}

/// Right sides at equal distances, which share a matrix or take consecutive ones.
template <class X>
struct SideRun {
  X* rhs;
  Index count;
  Index row_stride;
  Index stride;
  Index matrix;
  Index first_system;  ///< As a report counts them.
  Index system_step;

  template <bool Shared>
  SideRun some(Index first, Index sides) const {
    return {rhs + first * stride,
            sides,
            row_stride,
            stride,
            Shared ? matrix : matrix + first,
            first_system + first * system_step,
            system_step};
  }
};

/// Solves as many of the first sides as go well together, and returns them and whether they are finite.
template <bool Shared, class M, class X>
std::pair<Index, bool> substitute_some(const Factors<M>& factors, const SideRun<X>& run) {
  constexpr Index width = strip_width<X>;
  const Panel<X> in_place{run.rhs, run.row_stride};
  if (run.count <= most_systems_without_lanes)
    return {1, substitute_strips<RealOf<X>, true>(factors, run.matrix, in_place, 1, in_place)};
  if (run.stride == 1 && run.count >= width) {
    const Index strips = std::min(run.count / width, most_strips_in_tile);
    const Panel<X> ahead{in_place.row(8), run.row_stride};
    return {strips * width, substitute_strips<BatchOf<X>, Shared>(factors, run.matrix, in_place, strips, ahead)};
  }
  const Block block{factors.n, std::min(run.count, width), run.row_stride, run.stride};
  const Scratch staged(factors.n * width * sizeof(X));
  stage<X>(run.rhs, block, staged.as<X>());
  const Panel<X> next_strip{run.rhs + width * run.stride, width};
  const bool finite =
      substitute_strips<BatchOf<X>, Shared, M, X>(factors, run.matrix, {staged.as<X>(), width}, 1, next_strip);
  unstage(staged.as<X>(), block, run.rhs);
  return {block.systems, finite};
}

template <bool Shared, class M, class X>
void substitute_run(const Factors<M>& factors, SideRun<X> run, Outcome& outcome) {
  while (run.count > 0) {
    Index done = 1;
    if (factors.treatments[run.matrix].in_table()) {
      Index usable = Shared ? run.count : 1;
      const Index most = std::min(run.count, (run.stride == 1 ? most_strips_in_tile : 1) * strip_width<X>);
      while (usable < most && factors.treatments[run.matrix + usable].in_table()) ++usable;
      const auto [sides, finite] = substitute_some<Shared>(factors, run.template some<Shared>(0, usable));
      for (Index s = 0; s < sides && !finite; ++s) {
        if (!is_finite(run.rhs[s * run.stride]))
          outcome.note(run.first_system + s * run.system_step, TACIT_GTSV_NOT_FINITE);
      }
      outcome.methods |= TACIT_THOMAS;
      done = sides;
    } else {
      const Status status = factors.solve_pivoted(run.matrix, run.rhs, run.row_stride);
      outcome.merge(Outcome::of_system(run.first_system, status, TACIT_PIVOTING));
    }
    run = run.template some<Shared>(done, run.count - done);
  }
}

/// Solves run_at(0) … run_at(runs − 1), dealing their strips out to the threads.
template <bool Shared, class M, class X, class RunAt>
Outcome substitute_runs(const Factors<M>& factors, Index runs, Index sides_each, int threads, RunAt run_at) {
  constexpr Index width = strip_width<X>;
  const Index strips = ceil_div(sides_each, width);
  return share_out(runs * strips, runs * sides_each * factors.n, threads, [&](Index first, Index end) {
    Outcome outcome;
    for (Index r = first / strips; r * strips < end; ++r) {
      const Index from = std::max<Index>(first - r * strips, 0) * width;
      const Index to = std::min((end - r * strips) * width, sides_each);
      substitute_run<Shared>(factors, run_at(r).template some<Shared>(from, to - from), outcome);
    }
    return outcome;
  });
}

}  // namespace

template <class M, class X>
Outcome substitute(const Factors<M>& factors, X* rhs, const SideGroups& sides, int threads) {
  const auto within_group = [&](Index g) {
    return SideRun<X>{rhs + g * sides.group_stride,
                      sides.count,
                      sides.row_stride,
                      sides.side_stride,
                      factors.matrix_of(sides, g),
                      g * sides.count,
                      1};
  };
  const auto across_groups = [&](Index s) {
    return SideRun<X>{rhs + s * sides.side_stride,
                      sides.groups,
                      sides.row_stride,
                      sides.group_stride,
                      factors.matrix_of(sides, 0),
                      s,
                      sides.count};
  };
  // The lanes take whichever fills them, and of two that do the one that needs no staging.
  const bool lanes_take_groups = sides.count < strip_width<X>
                                     ? sides.groups > sides.count
                                     : sides.groups >= strip_width<X> && sides.group_stride == 1;
  if (!lanes_take_groups) return substitute_runs<true, M, X>(factors, sides.groups, sides.count, threads, within_group);
  if (factors.count == 1)
    return substitute_runs<true, M, X>(factors, sides.count, sides.groups, threads, across_groups);
  return substitute_runs<false, M, X>(factors, sides.count, sides.groups, threads, across_groups);
}

#define TACIT_INSTANTIATE_SUBSTITUTE(M, X) \
  template Outcome substitute(const Factors<M>&, std::add_pointer_t<X>, const SideGroups&, int);
TACIT_FOR_EACH_PAIRING(TACIT_INSTANTIATE_SUBSTITUTE)

}  // namespace tacit::tridiagonal
