#include "tridiagonal/substitution.hpp"

#include "tridiagonal/scratch.hpp"
#include "tridiagonal/staging.hpp"
#include "tridiagonal/substitution_contiguous.hpp"
#include "tridiagonal/substitution_panel.hpp"
#include "tridiagonal/threads.hpp"

namespace tacit::tridiagonal {
namespace {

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

/// Solves as many of the first sides as go well together, and returns how many and whether they are finite.
template <bool Shared, class M, class X>
std::pair<Index, bool> substitute_some(const Factors<M>& factors, const SideRun<X>& run) {
  constexpr Index width = strip_width<X>;
  const Panel<X> in_place{run.rhs, run.row_stride};
  if (run.count == 1) return {1, substitute_panel<RealOf<X>, true>(factors, run.matrix, in_place, 1)};
  if (run.stride == 1 && run.count >= width) {
    const Index strips = std::min(run.count, widest_tile<X>) / width;
    return {strips * width, substitute_panel<BatchOf<X>, Shared>(factors, run.matrix, in_place, strips)};
  }
  const Block block{factors.n, std::min(run.count, width), run.row_stride, run.stride};
  const Scratch scratch(factors.n * width * sizeof(X));
  X* const staged = scratch.as<X>();
  if constexpr (Shared && !is_complex<M>) {
    if (run.row_stride == 1 && block.systems == width)
      return {width, ContiguousSubstitution<M, X>{factors, run.matrix, run.rhs, run.stride, staged}.run()};
  }
  stage<X>(run.rhs, block, staged);
  const bool finite = substitute_panel<BatchOf<X>, Shared, M, X>(factors, run.matrix, {staged, width}, 1);
  unstage(staged, block, run.rhs);
  return {block.systems, finite};
}

template <bool Shared, class M, class X>
void substitute_run(const Factors<M>& factors, SideRun<X> run, Outcome& outcome) {
  while (run.count > 0) {
    Index done = 1;
    if (factors.treatments[run.matrix].in_table()) {
      Index usable = Shared ? run.count : 1;
      const Index most = std::min(run.count, run.stride == 1 ? widest_tile<X> : strip_width<X>);
      while (usable < most && factors.treatments[run.matrix + usable].in_table()) ++usable;
      const auto [sides, finite] = substitute_some<Shared>(factors, run.template some<Shared>(0, usable));
      for (Index s = 0; s < sides && !finite; ++s) {
        if (!is_finite(run.rhs[s * run.stride]))
          outcome.note(run.first_system + s * run.system_step, TACIT_GTSV_NOT_FINITE);
      }
      outcome.methods |= TACIT_GTSV_THOMAS;
      done = sides;
    } else {
      const Status status = factors.solve_pivoted(run.matrix, run.rhs, run.row_stride);
      outcome.merge(Outcome::of_system(run.first_system, status, TACIT_GTSV_PIVOTING));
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
