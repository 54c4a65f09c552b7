// The Thomas algorithm on one strip. Nothing is written to the systems until the sweep down has been judged.
#pragma once

#include <array>

#include "tridiagonal/elimination.hpp"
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
  static constexpr Index chunk_rows = Strip<V, T>::scalar ? 64 : 16;

  static Index kept_for(Index n) { return n * packs; }

  Sweep() = default;
  Sweep(const Systems<T>& strip, Kept* kept) : strip_(strip), kept_(kept) {}

  /// Eliminates the chunk of rows from `first` on, after all above it. Returns whether to go on: whether the
  /// elimination is safe or `forced`, and in the end whether it is finite, for any NaN or zero pivot reaches the last
  /// row.
  bool down(Index first, bool forced) {
    const Index rows = std::min(chunk_rows, strip_.n - first);
    if (block_of(rows).template is_panel<V, T>()) {
      down_panels(first, strip_.band(first, rows), strip_.band(first + rows, rows));
    } else {
      down_staged(first, strip_.band(first, rows));
    }
    if (!forced && !watch_.template safe<RealOf<T>>(strip_.n)) return false;
    return first + rows < strip_.n ||
           std::all_of(bottom(), bottom() + packs, [](const Kept& row) { return is_finite(row.y); });
  }

  bool all_down(bool forced) {
    for (Index first = 0; first < strip_.n; first += chunk_rows) {
      if (!down(first, forced)) return false;
    }
    return true;
  }

  /// Substitutes in at most chunk_rows rows, after all those below them, and writes the answers if they are `wanted`.
  void up(Index first, Index rows, bool wanted = true) requires(!Spikes) {
    write(first, rows, wanted, [&](Panel<T> out) {
      if (first + rows == strip_.n) {
        for (int p = 0; p < packs; ++p) kept(strip_.n - 1)[p].u = x_[p] = constant<N>(0);
      }
      Values x = x_;
      const Kept* row = kept(first + rows);
      for (Index i = rows - 1; i >= 0; --i) {
        row -= packs;
        unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
          x[p] = minus_product(row[p].y, row[p].u, x[p]);
          store_pack(out.row(i) + p * lanes, x[p]);
        });
      }
      x_ = x;
    });
  }

  /// Any overflow on the way up has reached the last answers written.
  bool answers_finite() const {
    return std::all_of(x_.begin(), x_.end(), [](N x) { return is_finite(x); });
  }

  /// Substitutes in all rows, keeping the results, and says whether their weights are safe.
  bool resolve_spikes() requires Spikes {
    std::array<Spiked<N>, packs> below;
    below.fill(Spiked<N>::after());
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

  void down_staged(Index first, const Systems<T>& band) {
    const Block block = block_of(band.n);
    alignas(64) std::array<std::array<T, chunk_rows * width>, 4> staged;
    stage(band.lower, block, staged[0].data());
    stage(band.diagonal, block, staged[1].data());
    stage(band.upper, block, staged[2].data());
    stage<T>(band.rhs, block, staged[3].data());
    Systems<T> next_strip = strip_.some(width, width);
    next_strip.row_stride = width;  // contiguous systems are fetched from end to end
    down_panels(first,
                {band.n, width, staged[0].data(), staged[1].data(), staged[2].data(), staged[3].data(), width, 1},
                next_strip.band(first, band.n));
  }

  /// `panels` are the rows from `first` on. Meanwhile `ahead`, which is needed later, is fetched into the cache.
  void down_panels(Index first, const Systems<T>& panels, const Systems<T>& ahead) {
    if (first > 0 || Spikes) return eliminate(first, panels, ahead);
    static constexpr std::array<T, width> ignored_corner{};
    Systems<T> top_row = panels.band(0, 1);
    top_row.lower = ignored_corner.data();
    eliminate(0, top_row, ahead);
    eliminate(1, panels.band(1, panels.n - 1), ahead.band(1, panels.n - 1));
  }

  [[gnu::noinline]] void eliminate(Index first, const Systems<T> in, const Systems<T> ahead) {
    std::array<Eliminated<N>, packs> state;
    Values spike;
    spike.fill(Spiked<N>::before().v);
    Kept* out = kept(first);
    for (int p = 0; p < packs && first > 0; ++p) {
      const Kept& above = out[p - packs];
      if constexpr (Spikes) {
        state[p] = {above.w, above.y};
        spike[p] = above.v;
      } else {
        state[p] = above;
      }
    }
    PivotWatch<V> watch = watch_;
    for (Index i = 0; i < in.n; ++i, out += packs) {
      for (const T* array : {ahead.lower, ahead.diagonal, ahead.upper, static_cast<const T*>(ahead.rhs)})
        prefetch_row<V>(array + i * ahead.row_stride);
      unroll<packs>([&](int p) TACIT_INLINE_LAMBDA {
        const Index at = i * in.row_stride + p * lanes;
        const Row<N> row{load_pack<V>(in.lower + at), load_pack<V>(in.diagonal + at), load_pack<V>(in.upper + at),
                         load_pack<V, T>(in.rhs + at)};
        const N inverse = state[p].advance(row);
        watch.note(row.diagonal, inverse);
        if constexpr (Spikes) {
          spike[p] = next_spike(spike[p], row.lower, inverse);
          out[p] = {state[p].y, spike[p], state[p].u};
        } else {
          out[p] = state[p];
        }
      });
    }
    watch_ = watch;
  }

  Systems<T> strip_;
  Kept* kept_;
  PivotWatch<V> watch_;
  Values x_;
};

}  // namespace tacit::tridiagonal
