// Gaussian elimination with row swaps: the method that takes every regular matrix. One system at a time.
#pragma once

#include <array>

#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

/// The factors of a band matrix with `Reach` diagonals on either side. A periodic matrix, taken in the order
/// 0, n−1, 1, n−2, …, is one with a reach of 2, so that its corners cause neither fill nor growth.
template <class T, int Reach>
class BandFactors {
 public:
  using Real = RealOf<T>;
  static constexpr int width = 2 * Reach + 1;

  struct Step {
    std::array<T, width> upper;  ///< The pivot, and the rest of its row.
    std::array<T, Reach> multipliers;
    int swap;  ///< How far below the pivot's row was.
  };

  TACIT_HD BandFactors(void* steps, Index n) : steps_(static_cast<Step*>(steps)), n_(n) {}

  TACIT_HD Status factor(const Systems<T>& matrix) const {
    std::array<Window, Reach + 1> rows;
    for (int k = 0; k < Reach; ++k) rows[k] = window(matrix, k, 0);
    for (Index i = 0; i < n_; ++i) {
      rows[Reach] = window(matrix, i + Reach, i);
      const Step step = eliminate(rows);
      if (!is_finite(step.upper[0]) || magnitude(step.upper[0]) == 0)
        return matrix.cause_of_failure(TACIT_GTSV_SINGULAR);
      steps_[i] = step;
    }
    return TACIT_GTSV_OK;
  }

  template <class X>
  TACIT_HD Status solve(X* rhs, Index stride) const {
    const auto at = [&](Index i) { return i < n_ ? rhs[row_at(i) * stride] : constant<X>(0); };
    std::array<X, Reach + 1> pending;
    for (int k = 0; k < Reach; ++k) pending[k] = at(k);
    for (Index i = 0; i < n_; ++i) {
      pending[Reach] = at(i + Reach);
      const X y = take(pending, steps_[i].swap);
      for (int k = 0; k < Reach; ++k) pending[k] = minus_product(pending[k + 1], steps_[i].multipliers[k], y);
      rhs[row_at(i) * stride] = y;
    }
    std::array<X, width> x{};
    for (Index i = n_ - 1; i >= 0; --i) {
      X sum = at(i);
      unroll<width - 1>([&](int j) TACIT_INLINE_LAMBDA {
        const int k = width - 1 - j;
        x[k] = x[k - 1];
        sum = minus_product(sum, steps_[i].upper[k], x[k]);
      });
      rhs[row_at(i) * stride] = x[0] = quotient(sum, steps_[i].upper[0]);
    }
    return is_finite(x[0]) ? TACIT_GTSV_OK : TACIT_GTSV_NOT_FINITE;
  }

  /// Rounding leaves a singular periodic matrix, such as the Laplacian, a last pivot of noise in place of zero. If that
  /// pivot is small enough, inverse iteration in `trial` tells whether an eigenvalue is zero to working precision.
  TACIT_HD bool singular_to_rounding(const Systems<T>& matrix, T* trial) const {
    const Row<T> last = matrix.row(row_at(n_ - 1));
    const Real noise = epsilon<Real> * (magnitude(last.lower) + magnitude(last.diagonal) + magnitude(last.upper));
    if (magnitude(steps_[n_ - 1].upper[0]) > Real(n_) * noise) return false;
    for (Index i = 0; i < n_; ++i) trial[i] = constant<T>(i == row_at(n_ - 1) ? 1 : 0);
    Real largest = 1;
    for (int pass = 0; pass < 2; ++pass) {
      for (Index i = 0; i < n_; ++i) trial[i] = noise * quotient(trial[i], largest);
      solve(trial, 1);
      largest = 0;
      for (Index i = 0; i < n_; ++i) largest = greater(magnitude(trial[i]), largest);
    }
    return largest >= 1;
  }

 private:
  using Window = std::array<T, width>;

  TACIT_HD Index row_at(Index place) const {
    if (Reach == 1) return place;
    return place % 2 == 0 ? place / 2 : n_ - 1 - place / 2;
  }
  TACIT_HD Index place_of(Index row) const {
    if (Reach == 1) return row;
    if (row < 0 || row == n_) row = row < 0 ? n_ - 1 : 0;
    return 2 * row < n_ ? 2 * row : 2 * (n_ - 1 - row) + 1;
  }

  /// The row at this place, from column `first` on. With n < 3, several entries of a periodic row share a column.
  TACIT_HD Window window(const Systems<T>& matrix, Index place, Index first) const {
    Window entries{};
    if (place >= n_) return entries;
    const Index i = row_at(place);
    const Row<T> row = matrix.row(i);
    if (Reach == 1 && place > first) return {row.lower, row.diagonal, row.upper};
    for (int k = 0; k < width; ++k) {
      if (place_of(i - 1) == first + k) entries[k] = entries[k] + row.lower;
      if (place == first + k) entries[k] = entries[k] + row.diagonal;
      if (place_of(i + 1) == first + k) entries[k] = entries[k] + row.upper;
    }
    return entries;
  }

  /// Returns items[which] and puts items[0] in its place, with no index that would keep the items out of registers.
  template <class Item>
  TACIT_INLINE static Item take(std::array<Item, Reach + 1>& items, int which) {
    Item taken = items[0];
    for (int k = 1; k <= Reach; ++k) {
      if (k != which) continue;
      taken = items[k];
      items[k] = items[0];
    }
    return taken;
  }

  /// Clears the first column, and moves the rows that remain up and to the left.
  TACIT_INLINE static Step eliminate(std::array<Window, Reach + 1>& rows) {
    Step step{};
    Real largest = magnitude(rows[0][0]);
    for (int k = 1; k <= Reach; ++k) {
      if (magnitude(rows[k][0]) > largest) step.swap = k;
      largest = greater(magnitude(rows[k][0]), largest);
    }
    step.upper = take(rows, step.swap);
    unroll<Reach>([&](int k) TACIT_INLINE_LAMBDA {
      const T multiplier = step.multipliers[k] = quotient(rows[k + 1][0], step.upper[0]);
      unroll<width - 1>([&](int j) TACIT_INLINE_LAMBDA {
        rows[k][j] = minus_product(rows[k + 1][j + 1], multiplier, step.upper[j + 1]);
      });
      rows[k][width - 1] = constant<T>(0);
    });
    return step;
  }

  Step* steps_;
  Index n_;
};

/// A view of the memory that holds one matrix's factors.
template <class T>
struct PivotedFactors {
  using Plain = BandFactors<T, 1>;
  using Folded = BandFactors<T, 2>;

  void* memory;
  Index n;
  bool periodic;

  TACIT_HD static Index bytes(Index n, bool periodic) {
    return n * Index(periodic ? sizeof(typename Folded::Step) + sizeof(T) : sizeof(typename Plain::Step));
  }

  TACIT_HD Status factor(const Systems<T>& matrix) const {
    if (!periodic) return Plain(memory, n).factor(matrix);
    const Folded folded(memory, n);
    if (const Status status = folded.factor(matrix); status != TACIT_GTSV_OK) return status;
    T* const trial = reinterpret_cast<T*>(static_cast<typename Folded::Step*>(memory) + n);
    return folded.singular_to_rounding(matrix, trial) ? TACIT_GTSV_SINGULAR : TACIT_GTSV_OK;
  }

  template <class X>
  TACIT_HD Status solve(X* rhs, Index stride) const {
    return periodic ? Folded(memory, n).solve(rhs, stride) : Plain(memory, n).solve(rhs, stride);
  }
};

/// Solves the first of the systems, in PivotedFactors::bytes of memory.
template <class T>
TACIT_HD Status solve_with_pivoting(const Systems<T>& system, void* memory) {
  const PivotedFactors<T> factors{memory, system.n, system.periodic};
  const Status status = factors.factor(system);
  return status == TACIT_GTSV_OK ? factors.solve(system.rhs, system.row_stride) : status;
}

}  // namespace tacit::tridiagonal
