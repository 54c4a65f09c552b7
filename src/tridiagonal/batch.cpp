#include "tridiagonal/batch.hpp"

#include "tridiagonal/decoupled.hpp"
#include "tridiagonal/partition.hpp"
#include "tridiagonal/pivoting.hpp"
#include "tridiagonal/thomas.hpp"

namespace tacit::tridiagonal {
namespace {

/// Tries one system's methods in the order of their speed. Each that fails leaves the right side for the next.
template <class T>
Outcome solve_alone(const Systems<T>& systems, Index index, const Options& options, bool partitioned) {
  const Systems<T> system = systems.one(index);
  if (partitioned && options.allows(TACIT_DECOUPLED)) {
    Outcome outcome = DecoupledSolve<T>(system, options).run();
    outcome.methods = TACIT_DECOUPLED;
    if (outcome.status == TACIT_GTSV_OK) return outcome;
  }
  // With too few rows for a method, there is nothing to choose.
  const bool too_short_to_cut = options.method == TACIT_PARTITION && system.n < PartitionSolve<T>::least_rows;
  const bool lone_unknown = system.periodic && system.n == 1;
  if (partitioned && options.allows(TACIT_PARTITION) && !too_short_to_cut) {
    if (PartitionSolve<T>(system, options).run().status == TACIT_GTSV_OK)
      return Outcome::of_system(index, TACIT_GTSV_OK, TACIT_PARTITION);
  }
  if ((options.allows(TACIT_THOMAS) || too_short_to_cut) && !lone_unknown) {
    if (const Attempt attempt = attempt_thomas(system, options.forced()); attempt != Attempt::untouched)
      return Outcome::of_system(index, attempt == Attempt::solved ? TACIT_GTSV_OK : TACIT_GTSV_NOT_FINITE,
                                TACIT_THOMAS);
  }
  if (!options.allows(TACIT_PIVOTING) && !lone_unknown)
    return Outcome::of_system(index, system.cause_of_failure(TACIT_GTSV_UNFIT_METHOD));
  const Scratch factors(PivotedFactors<T>::bytes(system.n, system.periodic));
  return Outcome::of_system(index, solve_with_pivoting(system, factors.as<void>()), TACIT_PIVOTING);
}

/// Whether the lanes are better filled with the partitions of each system than with whole systems.
template <class T>
bool better_partitioned(const Systems<T>& systems) {
  constexpr Index long_rows = 2048;
  constexpr Index rows_beyond_cache = 32768;
  return systems.count < strip_width<T> / 2 ? systems.n >= long_rows
                                            : systems.n >= rows_beyond_cache && systems.row_stride == 1;
}

template <class T>
Index strips_in_tile(const Systems<T>& systems) {
  constexpr Index kept_bytes = 2 << 20;
  if (systems.system_stride != 1) return 1;
  return std::clamp<Index>(kept_bytes / (2 * systems.n * strip_width<T> * sizeof(T)), 1, most_strips_in_tile);
}

template <class T>
Outcome solve_in_lanes(const Systems<T>& systems, Index first, Index end, const Options& options) {
  constexpr Index width = strip_width<T>;
  const Index tile_width = strips_in_tile(systems) * width;
  Outcome outcome;
  for (Index start = first; start < end; start += tile_width) {
    const Systems<T> tile = systems.some(start, std::min(tile_width, end - start));
    std::array<Attempt, most_strips_in_tile> attempts{};
    if (tile.count > most_systems_without_lanes)
      attempt_thomas<BatchOf<T>>(tile, options.forced(), std::span(attempts).first(ceil_div(tile.count, width)));
    for (Index s = start; s < start + tile.count; ++s) {
      const Attempt attempt = attempts[(s - start) / width];
      if (attempt == Attempt::untouched) {
        outcome.merge(solve_alone(systems, s, options, false));
        continue;
      }
      outcome.methods |= TACIT_THOMAS;
      if (attempt == Attempt::overflowed && !is_finite(*systems.one(s).rhs)) outcome.note(s, TACIT_GTSV_NOT_FINITE);
    }
  }
  return outcome;
}

}  // namespace

template <class T>
Outcome solve_batch(const Systems<T>& systems, const Options& options) {
  const Index unknowns = systems.n * systems.count;
  const bool partitioned =
      options.forced() ? (options.method & (TACIT_DECOUPLED | TACIT_PARTITION)) != 0 : better_partitioned(systems);
  if (!partitioned && options.allows(TACIT_THOMAS) && !(systems.periodic && systems.n == 1)) {
    constexpr Index width = strip_width<T>;
    return share_out(ceil_div(systems.count, width), unknowns, options.threads, [&](Index first, Index end) {
      return solve_in_lanes(systems, first * width, std::min(end * width, systems.count), options);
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
