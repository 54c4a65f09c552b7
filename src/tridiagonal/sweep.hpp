// The Thomas algorithm on one strip. Nothing is written to the systems until the sweep down has been judged.
#pragma once

#include <array>

#include "tridiagonal/elimination.hpp"
#include "tridiagonal/square.hpp"
#include "tridiagonal/staging.hpp"

namespace tacit::tridiagonal {

/// With `Spikes`, the rows are a block within larger systems, and are solved in terms of the unknowns outside it.
template <class V, class T, bool Spikes>
class Sweep {
 public:
  using N = Number<V, T>;
  using Kept = std::conditional_t<Spikes, Spiked<N>, Eliminated<N>>;
  static constexpr int packs = Strip<V, T>::packs;
  static constexpr Index lanes = Strip<V, T>::lanes;
  static constexpr Index width = Strip<V, T>::width;
  using Values = std::array<N, packs>;

  /// The rows that are staged at once: whole cache lines of each system, and few enough to stay in the first cache.
  static constexpr Index chunk_rows = 16;

  static Index kept_for(Index n) { return n * packs; }

  /// What follows the strip in memory is fetched into the cache meanwhile.
  Sweep(const Systems<T>& strip, Kept* kept) : Sweep(strip, kept, strip.some(width, width)) {}
  /// Instead, as much as the strip holds is fetched from the start of `ahead`, if its rows are adjacent.
  Sweep(const Systems<T>& strip, Kept* kept, const Systems<T>& ahead) : strip_(strip), ahead_(ahead), kept_(kept) {
    if (ahead.row_stride == 1) ahead_.row_stride = width;
  }

  /// Returns whether the elimination is finite, and either safe or `forced`.
  bool down(bool forced) {
    for (Index first = 0; first < strip_.n;) {
      first += down_some(first);
      if (!forced && !watch_.template safe<RealOf<T>>(strip_.n)) return false;
    }
    // Any NaN or zero pivot has reached the last row.
    return std::all_of(bottom(), bottom() + packs, [](const Kept& row) { return is_finite(row.y); });
  }

  /// The answers go to another array with the same strides.
  void redirect(T* answers) { strip_.rhs = answers; }

  /// Substitutes in the rows from `first` to `end`, after all below them, and writes the answers if they are `wanted`.
  /// Returns whether they are finite, for any overflow has reached the last of them.
  bool up(Index first, Index end, bool wanted = true) requires(!Spikes) {
    if (end == strip_.n) {
      for (int p = 0; p < packs; ++p) kept(end - 1)[p].u = x_[p] = constant<N>(0);
    }
    if constexpr (may_transpose) {
      if (wanted && contiguous()) {
        const Index squares = std::min(first + rows_off_line(strip_.rhs + first), end);
        const Index squares_end = squares + (end - squares) / lanes * lanes;
        up_in_chunks(squares_end, end, true);
        up_transposing(squares, squares_end);
        end = squares;
      }
    }
    up_in_chunks(first, end, wanted);
    return std::all_of(x_.begin(), x_.end(), [](N x) { return is_finite(x); });
  }

  /// Substitutes in all rows, keeping the results, and says whether their weights are safe.
  bool resolve_spikes() requires Spikes {
    std::array<Spiked<N>, packs> below;
    unroll<packs>([&](int p) TACIT_INLINE_LAMBDA { below[p] = Spiked<N>::after(); });
    V heaviest(0.0F);
    for (Index i = strip_.n - 1; i >= 0; --i) {
      Kept* const row = kept(i);
      unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
        row[p] = below[p] = below[p].above(row[p]);
        heaviest = greater(below[p].weight(), heaviest);
      });
    }
    return in_all_lanes(heaviest <= V(heaviest_safe_weight));
  }

  const Kept* top() const { return kept(0); }
  const Kept* bottom() const { return kept(strip_.n - 1); }

  /// Writes the answers, given the unknowns outside the block.
  void combine(const Values before, const Values after) requires Spikes {
    for (Index first = 0; first < strip_.n; first += chunk_rows) {
      const Index rows = std::min(chunk_rows, strip_.n - first);
      write(first, rows, true, [&](Panel<T> out) {
        const Kept* row = kept(first);
        for (Index i = 0; i < rows; ++i, row += packs) {
          unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
            store_pack(out.row(i) + p * lanes, row[p].value(before[p], after[p]));
          });
        }
      });
    }
  }

  /// One row of an array that is laid out as the strip is.
  Values read_row(const T* row) const {
    alignas(64) std::array<T, width> staged;
    if (!block_of(1).template is_panel<V, T>()) {
      stage(row, block_of(1), staged.data());
      row = staged.data();
    }
    Values values;
    for (int p = 0; p < packs; ++p) values[p] = load_pack<V>(row + p * lanes);
    return values;
  }

  void write_row(Index i, const Values& values) {
    write(i, 1, true, [&](Panel<T> out) {
      for (int p = 0; p < packs; ++p) store_pack(out.data + p * lanes, values[p]);
    });
  }

 private:
  /// Real systems that are contiguous are not staged, but transposed in registers on the way.
  static constexpr bool may_transpose = !Strip<V, T>::scalar && !is_complex<T>;
  static constexpr Index line_rows = 64 / sizeof(T);

  bool contiguous() const { return strip_.row_stride == 1 && strip_.count == width; }
  Index rows_off_line(const T* row) const { return rows_before_lines(row, strip_.system_stride, strip_.n); }
  Kept* kept(Index row) const { return kept_ + row * packs; }
  Block block_of(Index rows) const { return {rows, strip_.count, strip_.row_stride, strip_.system_stride}; }

  template <class Fill>
  void write(Index first, Index rows, bool wanted, Fill fill) {
    alignas(64) std::array<T, chunk_rows * width> staged;
    T* const rhs = strip_.rhs + first * strip_.row_stride;
    const bool direct = wanted && block_of(rows).template is_panel<V, T>();
    fill(direct ? Panel<T>{rhs, strip_.row_stride} : Panel<T>{staged.data(), width});
    if (wanted && !direct) unstage(staged.data(), block_of(rows), rhs);
  }

  /// Eliminates as many rows from `first` on as go well together, and returns how many.
  Index down_some(Index first) {
    if constexpr (may_transpose && register_holds_line) {
      if (strip_.n - first >= lanes && contiguous()) return down_by_squares(first);
    } else if constexpr (may_transpose) {
      if (const Index rows = std::min<Index>(strip_.n - first, 128) / line_rows * line_rows; rows > 0 && contiguous()) {
        down_transposing(first, rows);
        return rows;
      }
    }
    Systems<T> band = strip_.band(first, std::min(chunk_rows, strip_.n - first));
    alignas(64) std::array<std::array<T, chunk_rows * width>, 4> staged;
    if (const Block block = block_of(band.n); !block.template is_panel<V, T>()) {
      stage(band.lower, block, staged[0].data());
      stage(band.diagonal, block, staged[1].data());
      stage(band.upper, block, staged[2].data());
      stage<T>(band.rhs, block, staged[3].data());
      band = {band.n, width, staged[0].data(), staged[1].data(), staged[2].data(), staged[3].data(), width, 1};
    }
    down_panels(first, band);
    return band.n;
  }

  /// What the sweep down keeps in registers.
  class Front {
   public:
    PivotWatch<V> watch;

    [[gnu::always_inline]] Front(const Sweep& sweep, Index first) : watch(sweep.watch_), kept_(sweep.kept_) {
      unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
        spike_[p] = Spiked<N>::before().v;
        if (first == 0) return;
        const Kept& above = sweep.kept(first - 1)[p];
        state_[p].y = above.y;
        if constexpr (Spikes) {
          state_[p].u = above.w;
          spike_[p] = above.v;
        } else {
          state_[p].u = above.u;
        }
      });
    }

    [[gnu::always_inline]] void advance(Index i, int p, Row<N> row) {
      if (!Spikes && i == 0) [[unlikely]]
        row.lower = constant<N>(0);
      const N inverse = state_[p].advance(row);
      watch.note(row.diagonal, inverse);
      if constexpr (Spikes) {
        spike_[p] = next_spike(spike_[p], row.lower * inverse, state_[p].u, watch);
        kept_[i * packs + p] = {state_[p].y, spike_[p], state_[p].u};
      } else {
        kept_[i * packs + p] = {state_[p].u, state_[p].y};
      }
    }

   private:
    Kept* kept_;
    std::array<Eliminated<N>, packs> state_;
    Values spike_;
  };

  [[gnu::always_inline]] static void fetch(const Systems<T>& ahead, Index row) {
    const Index at = row * ahead.row_stride;
    prefetch_rows<V, T>(ahead.lower + at, ahead.diagonal + at, ahead.upper + at);
    if constexpr (Spikes || !may_transpose) prefetch_rows<V, T>(ahead.rhs + at);  // otherwise on the way up
  }

  /// `panels` are the rows from `first` on.
  [[gnu::noinline]] void down_panels(Index first, const Systems<T> panels) {
    const Systems<T> ahead = ahead_;
    Front front(*this, first);
    for (Index i = 0; i < panels.n; ++i) {
      fetch(ahead, first + i);
      unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
        front.advance(first + i, p, load_row<V>(panels, i * panels.row_stride + p * lanes));
      });
    }
    watch_ = front.watch;
  }

  /// The packs take short turns, which overlap best. But systems that lie a multiple of 2 kB apart compete for the same
  /// sets of the cache, and then each pack must use up its lines before the other evicts them.
  [[gnu::noinline]] void down_transposing(Index first, Index rows) {
    constexpr int step = piece_length<T>;
    const Systems<T> in = strip_;
    const Systems<T> ahead = ahead_;
    const Index turn = in.system_stride * sizeof(T) % 2048 == 0 ? line_rows : step;
    Front front(*this, first);
    for (Index top = first; top < first + rows; top += turn) {
      unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
        for (Index i = top; i < top + turn; i += step) {
          unroll<step / packs>([&](int k) TACIT_INLINE_LAMBDA { fetch(ahead, i + p * step / packs + k); });
          const Index at = p * lanes * in.system_stride + i;
          auto lower = load_columns(in.lower + at, in.system_stride);
          auto diagonal = load_columns(in.diagonal + at, in.system_stride);
          auto upper = load_columns(in.upper + at, in.system_stride);
          auto rhs = load_columns<T>(in.rhs + at, in.system_stride);
          unroll<step>([&](int k) TACIT_INLINE_LAMBDA {
            front.advance(i + k, p, {lower[k], diagonal[k], upper[k], rhs[k]});
          });
        }
      });
    }
    watch_ = front.watch;
  }

  /// The squares of the four arrays do not fit the registers. So the next ones are staged, a share with each row,
  /// while the elimination waits for its divisions. The first and the last may overlap their neighbours.
  [[gnu::noinline]] Index down_by_squares(Index first) {
    constexpr int squares = 4 * packs;
    constexpr Index most_rows = 512;
    using Staged = std::array<Square<T>, squares>;
    const std::array<const T*, 4> arrays{strip_.lower, strip_.diagonal, strip_.upper, strip_.rhs};
    const Index stride = strip_.system_stride;
    const Systems<T> ahead = ahead_;
    const Index end = std::min(strip_.n, first + most_rows);
    const auto corner_for = [=](Index top) { return std::min(top, end - lanes); };
    const auto stage_square = [&](Index top, int n, Staged& staged) TACIT_INLINE_LAMBDA {
      auto square = load_transposed(arrays[n % 4] + n / 4 * lanes * stride + corner_for(top), stride);
      unroll<lanes>([&](int i) TACIT_INLINE_LAMBDA { staged[n][i] = square[i]; });
    };
    std::array<Staged, 2> turns;
    Staged* now = &turns.front();
    Staged* next = &turns.back();
    for (int n = 0; n < squares; ++n) stage_square(first, n, *now);
    Front front(*this, first);
    const Index odd_rows = rows_off_line(strip_.diagonal + first);
    Index stop = first + (odd_rows > 0 ? odd_rows : lanes);
    for (Index top = first; top < end; top = stop, stop = std::min(stop + lanes, end), std::swap(now, next)) {
      for (int i = 0; i < lanes; ++i) {
        if (i < squares && stop < end) stage_square(stop, i, *next);
        if (top + i >= stop) continue;
        fetch(ahead, top + i);
        const Index row = top + i - corner_for(top);
        unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
          const Square<T>* own = &(*now)[4 * p];
          front.advance(top + i, p, {own[0][row], own[1][row], own[2][row], own[3][row]});
        });
      }
    }
    watch_ = front.watch;
    return end - first;
  }

  void up_in_chunks(Index first, Index end, bool wanted) {
    for (Index top = end; end > first; end = top) {
      top = std::max(first, end - chunk_rows);
      write(top, end - top, wanted, [this, top, end](Panel<T> out) {
        Values x = x_;
        const Kept* row = kept(end);
        for (Index i = end - top - 1; i >= 0; --i) {
          row -= packs;
          unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
            x[p] = minus_product(row[p].y, row[p].u, x[p]);
            store_pack(out.row(i) + p * lanes, x[p]);
          });
        }
        x_ = x;
      });
    }
  }

  void up_transposing(Index first, Index end) {
    const Panel<T> systems{strip_.rhs, strip_.system_stride};
    const Kept* const rows = kept_;
    const T* ahead = ahead_.rhs;
    Values x = x_;
    for (Index top = end - lanes; top >= first; top -= lanes) {
      unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
        Square<T> square;
        unroll<lanes>([&](int k) TACIT_INLINE_LAMBDA {
          if (k % packs == p) prefetch_rows<V, T>(std::exchange(ahead, ahead + width));
          const Kept& row = rows[(top + lanes - 1 - k) * packs + p];
          square[lanes - 1 - k] = x[p] = minus_product(row.y, row.u, x[p]);
        });
        store_transposed(systems.row(p * lanes) + top, systems.stride, square);
      });
    }
    x_ = x;
  }

  Systems<T> strip_;
  Systems<T> ahead_;
  Kept* kept_;
  PivotWatch<V> watch_;
  Values x_;
};

}  // namespace tacit::tridiagonal
