#include "tridiagonal/batch.hpp"

#include "tridiagonal/decoupled.hpp"
#include "tridiagonal/interleaved.hpp"
#include "tridiagonal/partition.hpp"
#include "tridiagonal/pivoting.hpp"
#include "tridiagonal/thomas.hpp"

namespace tacit::tridiagonal {
namespace {

/// Tries one system's methods in the order of their speed. Each that fails leaves the right side for the next.
template <class T>
Outcome solve_alone(const Systems<T>& systems, Index index, const Options& options, bool partitioned) {
  const Systems<T> system = systems.one(index);
  if (partitioned && options.allows(TACIT_GTSV_DECOUPLED)) {
    constexpr Index rows_in_cache = 1100;
    Outcome outcome = DecoupledSolve<T>(system, options, rows_in_cache).run();
    if (outcome.status != TACIT_GTSV_OK && options.forced())
      outcome = DecoupledSolve<T>(system, options, 2 * most_forced_overlap).run();
    outcome.methods = TACIT_GTSV_DECOUPLED;
    if (outcome.status == TACIT_GTSV_OK) return outcome;
  }
  // With too few rows for a method, there is nothing to choose.
  const bool too_short_to_cut = options.method == TACIT_GTSV_PARTITION && system.n < PartitionSolve<T>::least_rows;
  const bool lone_unknown = system.periodic && system.n == 1;
  if (partitioned && options.allows(TACIT_GTSV_PARTITION) && !too_short_to_cut) {
    if (PartitionSolve<T>(system, options).run().status == TACIT_GTSV_OK)
      return Outcome::of_system(index, TACIT_GTSV_OK, TACIT_GTSV_PARTITION);
  }
  if ((options.allows(TACIT_GTSV_THOMAS) || too_short_to_cut) && !lone_unknown) {
    if (const Attempt attempt = attempt_strip<RealOf<T>>(system, options.forced()); attempt != Attempt::untouched)
      return Outcome::of_system(index, attempt == Attempt::solved ? TACIT_GTSV_OK : TACIT_GTSV_NOT_FINITE,
                                TACIT_GTSV_THOMAS);
  }
  if (!options.allows(TACIT_GTSV_PIVOTING) && !lone_unknown)
    return Outcome::of_system(index, system.cause_of_failure(TACIT_GTSV_UNFIT_METHOD));
  const Scratch factors(PivotedFactors<T>::bytes(system.n, system.periodic));
  return Outcome::of_system(index, solve_with_pivoting(system, factors.as<void>()), TACIT_GTSV_PIVOTING);
}

/// Whether the lanes are better filled with the partitions of each system than with whole systems.
template <class T>
bool better_partitioned(const Systems<T>& systems) {
  constexpr Index long_rows = 2048;
  constexpr Index rows_beyond_cache = 32768;
  return systems.count < strip_width<T> / 2 ? systems.n >= long_rows
                                            : systems.n >= rows_beyond_cache && systems.row_stride == 1;
}

/// Sweeps the systems from `first` to `end` in groups of at most `width`. A group that is not safe as a whole is tried
/// again in strips, and such a strip system by system.
template <class T>
Outcome solve_in_lanes(const Systems<T>& systems, Index first, Index end, Index width, const Options& options) {
  constexpr Index strip = strip_width<T>;
  Outcome outcome;
  for (Index start = first, stop = first; start < end; start = stop) {
    const Index left = std::min(width, end - start);
    const bool wide = left >= narrowest_tile<T>;
    stop = start + (wide ? left / strip * strip : std::min(left, strip));
    if (stop == start + 1) {
      outcome.merge(solve_alone(systems, start, options, false));
      continue;
    }
    const Systems<T> group = systems.some(start, stop - start);
    const Attempt attempt =
        wide ? attempt_tile(group, options.forced()) : attempt_strip<BatchOf<T>>(group, options.forced());
    if (attempt == Attempt::untouched) {
      outcome.merge(solve_in_lanes(systems, start, stop, wide ? strip : 1, options));
      continue;
    }
    outcome.methods |= TACIT_GTSV_THOMAS;
    for (Index s = start; s < stop && attempt == Attempt::overflowed; ++s) {
      if (!is_finite(*systems.one(s).rhs)) outcome.note(s, TACIT_GTSV_NOT_FINITE);
    }
  }
  return outcome;
}

template <class T>
Index widest_group(const Systems<T>& systems) {
  constexpr Index most_unknowns = (Index{2} << 20) / sizeof(T);
  return systems.system_stride == 1 ? std::clamp(most_unknowns / systems.n, strip_width<T>, widest_tile<T>)
                                    : strip_width<T>;
}

}  // namespace

template <class T>
Outcome solve_batch(const Systems<T>& systems, const Options& options) {
  const Index unknowns = systems.n * systems.count;
  const bool partitioned = options.forced() ? (options.method & (TACIT_GTSV_DECOUPLED | TACIT_GTSV_PARTITION)) != 0
                                            : better_partitioned(systems);
  if (!partitioned && options.allows(TACIT_GTSV_THOMAS) && !(systems.periodic && systems.n == 1)) {
    constexpr Index width = strip_width<T>;
    return share_out(ceil_div(systems.count, width), unknowns, options.threads, [&](Index first, Index end) {
      return solve_in_lanes(systems, first * width, std::min(end * width, systems.count), widest_group(systems),
                            options);
    });
  }
  // The threads take whole systems if there are enough, and otherwise share each.
  const bool whole_systems = !partitioned || systems.count >= options.threads;
  Options of_each = options;
  if (whole_systems) of_each.threads = 1;
  return share_out(systems.count, unknowns, whole_systems ? options.threads : 1, [&](Index first, Index end) {
    Outcome outcome;
    for (Index s = first; s < end; ++s) outcome.merge(solve_alone(systems, s, of_each, partitioned));
    return outcome;
  });
}

#define TACIT_INSTANTIATE_BATCH(T) template Outcome solve_batch(const Systems<T>&, const Options&);
TACIT_FOR_EACH_ELEMENT(TACIT_INSTANTIATE_BATCH)

}  // namespace tacit::tridiagonal
