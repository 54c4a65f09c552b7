// A plan's factors, as the solves on the CPU and on the GPU see them.
#pragma once

#include "tridiagonal/pivoting.hpp"

namespace tacit::tridiagonal {

/// One row of the factors without pivoting, with which a solve needs no division. A periodic matrix is factored as the
/// block of all rows but the last, and that closing row.
template <class N>
struct FactorRow {
  N inverse;  ///< Of the pivot.
  N lower;    ///< Divided by the pivot, as is upper.
  N upper;
  N spike;  ///< How much of the closing unknown this one lacks after the sweeps.

  template <class X>
  TACIT_INLINE X down(X rhs, X above) const {
    return minus_product(inverse * rhs, lower, above);
  }
  template <class X>
  TACIT_INLINE X up(X y, X below) const {
    return minus_product(y, upper, below);
  }
  /// Of the closing row, given the ends of the block after its sweeps.
  template <class X>
  TACIT_INLINE X close(X rhs, X bottom, X top) const {
    return up(down(rhs, bottom), top);
  }
  template <class X>
  TACIT_INLINE X correct(X x, X closing) const {
    return minus_product(x, spike, closing);
  }
};

/// How one matrix was factored.
struct Treatment {
  Status status = TACIT_GTSV_OK;
  Index pivoted_at = -1;  ///< The byte at which its PivotedFactors start, if it has any.

  TACIT_HD bool in_table() const { return status == TACIT_GTSV_OK && pivoted_at < 0; }
};

template <class M>
struct Factors {
  static constexpr int entries = sizeof(FactorRow<M>) / sizeof(M);

  Index n;
  Index count;
  bool periodic;
  M* table;  ///< [row][entry][matrix], so that adjacent lanes or threads read adjacent matrices.
  Treatment* treatments;
  std::byte* pivoted;

  TACIT_HD Index block_rows() const { return periodic ? n - 1 : n; }
  TACIT_HD Index matrix_of(const SideGroups& sides, Index group) const {
    return count == 1 ? 0 : sides.first_matrix + group;
  }

  /// `read` turns the address of an entry into its value. What the caller does not use is never read.
  template <class Read>
  TACIT_INLINE auto row(Index i, Index matrix, Read read) const {
    const M* const at = table + i * entries * count + matrix;
    return FactorRow<decltype(read(at))>{read(at), read(at + count), read(at + 2 * count), read(at + 3 * count)};
  }
  TACIT_INLINE FactorRow<M> row(Index i, Index matrix) const {
    return row(i, matrix, [](const M* at) { return *at; });
  }

  /// For a matrix that is not in the table.
  template <class X>
  TACIT_HD Status solve_pivoted(Index matrix, X* rhs, Index row_stride) const {
    const Treatment treatment = treatments[matrix];
    if (treatment.status != TACIT_GTSV_OK) return treatment.status;
    return PivotedFactors<M>{pivoted + treatment.pivoted_at, n, periodic}.solve(rhs, row_stride);
  }
};

}  // namespace tacit::tridiagonal

/// For explicit instantiations: the types of a plan and of the right sides that it serves.
#define TACIT_FOR_EACH_PAIRING(INSTANTIATE)   \
  INSTANTIATE(float, float)                   \
  INSTANTIATE(float, Complex<float>)          \
  INSTANTIATE(Complex<float>, Complex<float>) \
  INSTANTIATE(double, double) INSTANTIATE(double, Complex<double>) INSTANTIATE(Complex<double>, Complex<double>)
