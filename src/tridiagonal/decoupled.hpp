// One long, dominant system, as partitions that overlap enough to be solved apart.
#pragma once

#include "tridiagonal/overlap.hpp"
#include "tridiagonal/scratch.hpp"
#include "tridiagonal/sweep.hpp"
#include "tridiagonal/threads.hpp"

namespace tacit::tridiagonal {

/// The system is taken a stretch at a time, one partition for each lane of a strip. Each stretch measures its own
/// dominance as it enters the cache, so that the arrays cross memory once.
template <class T>
class DecoupledSolve {
 public:
  /// Partitions have about `rows` rows, and overlap by half of that at most.
  DecoupledSolve(const Systems<T>& system, const Options& options, Index rows)
      : system_(system),
        options_(options),
        partition_rows_(ceil_div(system.n, width * ceil_div(system.n, width * rows))),
        stretches_(ceil_div(system.n, width * partition_rows_)),
        reach_(rows / 2),
        scratch_(stretches_ * (2 * (reach_ + 1) * sizeof(T) + sizeof(bool))) {}

  /// With a status, the right side is as it was, to rounding.
  Outcome run() const {
    for (Index k = 0; k < stretches_; ++k) save_edges(k);
    Outcome outcome = share_out(stretches_, system_.n, options_.threads, [this](Index first, Index end) {
      Outcome part;
      for (Index k = first; k < end; ++k) {
        const Index overlap = solve(k);
        solved()[k] = overlap != no_overlap_suffices;
        part.note(0, solved()[k] ? TACIT_GTSV_OK : TACIT_GTSV_UNFIT_METHOD);
        part.overlap = std::max(part.overlap, overlap);
      }
      return part;
    });
    for (Index k = 0; k < stretches_ && outcome.status != TACIT_GTSV_OK; ++k) {
      if (solved()[k]) undo(k);
    }
    return outcome;
  }

 private:
  using V = BatchOf<T>;
  using StripSweep = Sweep<V, T, false>;
  static constexpr Index width = strip_width<T>;

  Index begin(Index k) const { return std::min(k * width * partition_rows_, system_.n); }
  Index end(Index k) const { return begin(k + 1); }

  /// The right side up to a stretch's first row and from its last row on, from before any was overwritten.
  T* top_edge(Index k) const { return scratch_.as<T>() + 2 * k * (reach_ + 1); }
  T* bottom_edge(Index k) const { return top_edge(k) + reach_ + 1; }
  bool* solved() const { return reinterpret_cast<bool*>(top_edge(stretches_)); }

  void save_edges(Index k) const {
    copy_rows(system_.rhs, &Row<T>::rhs, begin(k) - reach_, reach_ + 1, top_edge(k));
    copy_rows(system_.rhs, &Row<T>::rhs, end(k) - 1, reach_ + 1, bottom_edge(k));
  }

  static void copy(const T* from, Index from_stride, Index rows, T* to, Index to_stride) {
    if (from_stride == 1 && to_stride == 1) {
      std::copy_n(from, rows, to);
    } else {
      for (Index i = 0; i < rows; ++i) to[i * to_stride] = from[i * from_stride];
    }
  }

  /// Copies rows of one of the four arrays, which may lie beyond the system's ends.
  void copy_rows(const T* array, T Row<T>::*entry, Index first, Index rows, T* to) const {
    const Index inner_first = std::clamp<Index>(1 - first, 0, rows);
    const Index inner_end = std::clamp<Index>(system_.n - 1 - first, inner_first, rows);
    for (Index i = 0; i < inner_first; ++i) to[i] = extended_entry(array, entry, first + i);
    copy(array + (first + inner_first) * system_.row_stride, system_.row_stride, inner_end - inner_first,
         to + inner_first, 1);
    for (Index i = inner_end; i < rows; ++i) to[i] = extended_entry(array, entry, first + i);
  }

  /// Reads no right side but the one asked for, since another thread may be writing it.
  T extended_entry(const T* array, T Row<T>::*entry, Index i) const {
    Systems<T> source = system_;
    if (array != system_.rhs) source.rhs = nullptr;
    return source.extended_row(i).*entry;
  }

  static Couplings<RealOf<T>> couplings_of(const Systems<T>& rows) {
    Couplings<V> in_lanes;
    Couplings<RealOf<T>> all;
    Index i = 0;
    for (; i + Index{V::size} <= rows.n; i += V::size) {
      __builtin_prefetch(rows.lower + rows.n + i, 0, 2);
      in_lanes.note(load_pack<V>(rows.lower + i), load_pack<V>(rows.diagonal + i), load_pack<V>(rows.upper + i));
    }
    for (; i < rows.n; ++i) all.note(rows.lower[i], rows.diagonal[i], rows.upper[i]);
    for (std::size_t lane = 0; lane < V::size; ++lane)
      all.merge({in_lanes.lower.get(lane), in_lanes.upper.get(lane), in_lanes.both.get(lane)});
    return all;
  }

  /// The rows of the overlap count towards it too, so it is widened until they call for no more.
  Index overlap_of(const Systems<T>& stretch) const {
    const Index own_rows = stretch.n - 2 * reach_;
    Couplings<RealOf<T>> couplings = couplings_of(stretch.band(reach_, own_rows));
    for (Index scanned = 0;;) {
      const Index overlap = overlap_for(couplings);
      if (overlap <= scanned || overlap > reach_) return std::max(overlap, scanned);
      couplings.merge(couplings_of(stretch.band(reach_ - overlap, overlap - scanned)));
      couplings.merge(couplings_of(stretch.band(reach_ + own_rows + scanned, overlap - scanned)));
      scanned = overlap;
    }
  }

  /// The stretch and its reach as adjacent rows, with a right side of their own. `buffer` has room for four arrays.
  Systems<T> gather(Index k, Index rows, T* buffer) const {
    const Index first = begin(k) - reach_;
    const Index own_rows = end(k) - begin(k);
    std::copy_n(top_edge(k), reach_, buffer);
    copy_rows(system_.rhs, &Row<T>::rhs, begin(k), own_rows, buffer + reach_);
    std::fill(std::copy_n(bottom_edge(k) + 1, reach_, buffer + reach_ + own_rows), buffer + rows, constant<T>(0));
    if (system_.row_stride == 1 && first > 0 && first + rows < system_.n)
      return {rows, 1, system_.lower + first, system_.diagonal + first, system_.upper + first, buffer, 1};
    copy_rows(system_.lower, &Row<T>::lower, first, rows, buffer + rows);
    copy_rows(system_.diagonal, &Row<T>::diagonal, first, rows, buffer + 2 * rows);
    copy_rows(system_.upper, &Row<T>::upper, first, rows, buffer + 3 * rows);
    return {rows, 1, buffer + rows, buffer + 2 * rows, buffer + 3 * rows, buffer, 1};
  }

  /// Returns the overlap, or that none suffices.
  Index solve(Index k) const {
    const Row<T> sample = system_.row(begin(k));
    Couplings<RealOf<T>> of_sample;
    of_sample.note(sample.lower, sample.diagonal, sample.upper);
    if (overlap_for(of_sample) > reach_) return no_overlap_suffices;  // spares most weak systems the whole scan

    const Index rows = width * partition_rows_ + 2 * reach_;
    const Index kept = StripSweep::kept_for(partition_rows_ + 2 * reach_);
    const Scratch scratch(kept * sizeof(typename StripSweep::Kept) + 4 * rows * sizeof(T));
    auto* const kept_rows = scratch.as<typename StripSweep::Kept>();
    const Systems<T> stretch = gather(k, rows, reinterpret_cast<T*>(kept_rows + kept));
    const Index overlap = overlap_of(stretch);
    if (overlap > reach_) return no_overlap_suffices;

    Systems<T> partitions = stretch.band(reach_ - overlap, partition_rows_ + 2 * overlap);
    partitions.count = width;
    partitions.system_stride = partition_rows_;
    // Memory is kept busy throughout: the scan has fetched one array of the next stretch, and the sweeps fetch the
    // rest.
    Systems<T> ahead = system_.band(end(k), 0);
    ahead.lower = ahead.diagonal;
    StripSweep sweep(partitions, kept_rows, ahead);
    const Index own_end = overlap + partition_rows_;
    if (!sweep.down(options_.forced()) || !sweep.up(own_end, partitions.n, false)) return no_overlap_suffices;
    const Systems<T> own = system_.band(begin(k), end(k) - begin(k));
    const bool in_place = own.row_stride == 1 && own.n == width * partition_rows_;
    if (in_place) sweep.redirect(own.rhs - overlap);
    const bool finite = sweep.up(overlap, own_end);
    // The buffer now holds the answers, or else the right side that an overflow has destroyed.
    if (in_place != finite) copy(stretch.rhs + reach_, 1, own.n, own.rhs, own.row_stride);
    return finite ? overlap : no_overlap_suffices;
  }

  /// Multiplies the answers by the matrix. That errs no more than a stable solve does, and spares every dominant system
  /// a pass over its matrix beforehand.
  void undo(Index k) const {
    const Systems<T> own = system_.band(begin(k), end(k) - begin(k));
    const auto x = [&](Index i) -> T& { return own.rhs[i * own.row_stride]; };
    T above = x(0);
    for (Index i = 1; i < own.n - 1; ++i) {
      const Row<T> row = own.row(i);
      x(i) = row.lower * above + row.upper * x(i + 1) + row.diagonal * row.rhs;
      above = row.rhs;
    }
    x(0) = top_edge(k)[reach_];
    x(own.n - 1) = bottom_edge(k)[0];
  }

  Systems<T> system_;
  Options options_;
  Index partition_rows_;
  Index stretches_;
  Index reach_;  ///< The most overlap.
  Scratch scratch_;
};

}  // namespace tacit::tridiagonal
