// The sizes by which pivoting judges the rows of a badly scaled matrix. Partial pivoting is blind to the scale of a
// column, but it passes over a tiny row until the row's own entries are lost in what was added to them.
#pragma once

#include <cmath>

#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

template <class T>
TACIT_INLINE RealOf<T> size_of(const Row<T>& row) {
  return magnitude(row.lower) + magnitude(row.diagonal) + magnitude(row.upper);
}

/// The range of the sizes of some rows.
template <class Real>
struct SizeRange {
  Real least = std::numeric_limits<Real>::infinity();
  Real most = 0;

  TACIT_INLINE void note(Real size) {
    least = lesser(size, least);
    most = greater(size, most);
  }
  /// Whether the rows can be compared as they are.
  TACIT_HD bool is_narrow() const { return most <= 256 * least; }
};

/// Sizes of rows and columns such that the matrix, divided by both, has entries of at most 1 and no tiny row or column.
/// Whichever are measured first may have had any scale at all.
template <class T>
class Scales {
 public:
  using Real = RealOf<T>;
  enum class Order { columns_alone, rows_first, columns_first };

  TACIT_HD Scales(const Systems<T>& matrix, Order order) : matrix_(matrix), order_(order) {}

  /// The wrong order takes a run of tiny rows for one of tiny columns, or the reverse. It leaves tiny entries at the
  /// ends of the run, and so has the larger product of sizes.
  TACIT_HD static Scales best_for(const Systems<T>& matrix) {
    const Scales by_rows(matrix, Order::rows_first);
    const Scales by_columns(matrix, Order::columns_first);
    double excess = 0;
    for (Index i = 0; i < matrix.n; ++i) excess += by_rows.log_of_product(i) - by_columns.log_of_product(i);
    return excess < 0 ? by_rows : by_columns;
  }

  TACIT_HD Real row(Index i) const {
    if (order_ == Order::columns_alone) return 1;
    const Row<T> entries = matrix_.extended_row(i);
    if (order_ == Order::rows_first) return positive(size_of(entries));
    return positive(magnitude(entries.lower) / column(i - 1) + magnitude(entries.diagonal) / column(i) +
                    magnitude(entries.upper) / column(i + 1));
  }

  TACIT_HD Real column(Index j) const {
    const auto share = [&](Index i, T Row<T>::*entry) {
      const Row<T> entries = matrix_.extended_row(i);
      return magnitude(entries.*entry) / (order_ == Order::rows_first ? positive(size_of(entries)) : 1);
    };
    return positive(share(j - 1, &Row<T>::upper) + share(j, &Row<T>::diagonal) + share(j + 1, &Row<T>::lower));
  }

 private:
  TACIT_HD static Real positive(Real size) { return greater(size, least_normal<Real>); }
  TACIT_HD double log_of_product(Index i) const { return std::log(row(i)) + std::log(column(i)); }

  Systems<T> matrix_;
  Order order_;
};

}  // namespace tacit::tridiagonal
