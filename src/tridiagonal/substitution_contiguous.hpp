// A plan's sweeps over a strip of contiguous right sides that share a real matrix, as splines do. There is so little
// arithmetic that staging would take longer, so the first sweep transposes as it reads, and the last as it writes.
#pragma once

#include "tridiagonal/factors.hpp"
#include "tridiagonal/square.hpp"
#include "tridiagonal/staging.hpp"

namespace tacit::tridiagonal {

template <class Real, class X>
class ContiguousSubstitution {
 public:
  /// `staged` has room for the strip as a panel.
  ContiguousSubstitution(const Factors<Real>& factors, Index matrix, X* rhs, Index stride, X* staged)
      : factors_(factors), matrix_(matrix), rhs_(rhs), stride_(stride), staged_(staged) {}

  /// Returns whether all is finite.
  [[gnu::always_inline]] bool run() const {
    const Index n = factors_.block_rows();
    const Block head{rows_before_lines(rhs_, stride_, n), width, 1, stride_};
    const Index squares_end = head.rows + (n - head.rows) / side * side;
    const Block tail{factors_.n - squares_end, width, 1, stride_};
    const auto down = [](auto row, V rhs, V above) TACIT_INLINE_LAMBDA { return row.down(rhs, above); };
    const auto up = [](auto row, V y, V below) TACIT_INLINE_LAMBDA { return row.up(y, below); };

    Values carried = zeros();
    if (head.rows > 0) stage<X>(rhs_, head, staged_);
    for (Index i = 0; i < head.rows; ++i) update_staged(i, carried, down);
    for (Index i = head.rows; i < squares_end; i += side) read_squares(i, carried, down);
    if (tail.rows > 0) stage<X>(rhs_ + squares_end, tail, staged_ + squares_end * width);
    for (Index i = squares_end; i < n; ++i) update_staged(i, carried, down);

    carried = zeros();
    for (Index i = n - 1; i >= (factors_.periodic ? 0 : squares_end); --i) update_staged(i, carried, up);
    if (factors_.periodic) {
      close(carried, head.rows, squares_end);
    } else {
      for (Index i = squares_end - side; i >= head.rows; i -= side)
        write_squares(i, [&](auto row, V y, int k) TACIT_INLINE_LAMBDA { return carried[k] = row.up(y, carried[k]); });
      for (Index i = head.rows - 1; i >= 0; --i) update_staged(i, carried, up);
    }
    if (head.rows > 0) unstage(staged_, head, rhs_);
    if (tail.rows > 0) unstage(staged_ + squares_end * width, tail, rhs_ + squares_end);
    bool finite = true;
    unroll<registers>([&](int k) TACIT_INLINE_LAMBDA { finite &= is_finite(carried[k]); });
    return finite;
  }

 private:
  using V = Batch<Real>;
  static constexpr Index width = strip_width<X>;
  static constexpr int side = square_side<X>;
  static constexpr int registers = width / side;
  using Values = std::array<V, registers>;

  [[gnu::always_inline]] static Values zeros() {
    Values values;
    unroll<registers>([&](int k) TACIT_INLINE_LAMBDA { values[k] = V(0.0F); });
    return values;
  }
  [[gnu::always_inline]] FactorRow<V> factor_row(Index i) const {
    return factors_.row(i, matrix_, [](const Real* at) { return V(*at); });
  }
  [[gnu::always_inline]] Real* place(Index i, int k) const {
    return reinterpret_cast<Real*>(staged_ + i * width + k * side);
  }

  template <class Update>
  [[gnu::always_inline]] void update_staged(Index i, Values& carried, Update update) const {
    const FactorRow<V> row = factor_row(i);
    unroll<registers>([&](int k) TACIT_INLINE_LAMBDA {
      carried[k] = update(row, load_pack<V>(place(i, k)), carried[k]);
      store_pack(place(i, k), carried[k]);
    });
  }

  /// Each of the two passes over the sides fetches half of the next strip.
  [[gnu::always_inline]] void fetch_ahead(Index first) const {
    unroll<side / 2>(
        [&](int k) TACIT_INLINE_LAMBDA { prefetch_rows<V, X>(rhs_ + width * stride_ + (first / 2 + k) * width); });
  }

  template <class Update>
  [[gnu::always_inline]] void read_squares(Index first, Values& carried, Update update) const {
    fetch_ahead(first);
    unroll<registers>([&](int k) TACIT_INLINE_LAMBDA {
      Square<X> square = load_transposed<X>(rhs_ + k * side * stride_ + first, stride_);
      unroll<side>([&](int i) TACIT_INLINE_LAMBDA {
        carried[k] = update(factor_row(first + i), square[i], carried[k]);
        store_pack(place(first + i, k), carried[k]);
      });
    });
  }

  /// Writes answer(factors, staged value, register), taking the rows from the bottom up.
  template <class Answer>
  [[gnu::always_inline]] void write_squares(Index first, Answer answer) const {
    fetch_ahead(2 * factors_.n - side - first);
    unroll<registers>([&](int k) TACIT_INLINE_LAMBDA {
      Square<X> square;
      unroll<side>([&](int j) TACIT_INLINE_LAMBDA {
        const int i = side - 1 - j;
        square[i] = answer(factor_row(first + i), load_pack<V>(place(first + i, k)), k);
      });
      store_transposed(rhs_ + k * side * stride_ + first, stride_, square);
    });
  }

  /// Turns the block's top row into the closing unknowns, and corrects all other rows with them.
  [[gnu::always_inline]] void close(Values& top, Index squares, Index squares_end) const {
    const Index n = factors_.block_rows();
    unroll<registers>([&](int k) TACIT_INLINE_LAMBDA {
      top[k] = factor_row(n).close(load_pack<V>(place(n, k)), load_pack<V>(place(n - 1, k)), top[k]);
      store_pack(place(n, k), top[k]);
      const auto correct = [&](Index i) TACIT_INLINE_LAMBDA {
        store_pack(place(i, k), factor_row(i).correct(load_pack<V>(place(i, k)), top[k]));
      };
      for (Index i = 0; i < squares; ++i) correct(i);
      for (Index i = squares_end; i < n; ++i) correct(i);
    });
    for (Index i = squares_end - side; i >= squares; i -= side)
      write_squares(i, [&](auto row, V x, int k) TACIT_INLINE_LAMBDA { return row.correct(x, top[k]); });
  }

  Factors<Real> factors_;
  Index matrix_;
  X* rhs_;
  Index stride_;
  X* staged_;
};

}  // namespace tacit::tridiagonal
