// What a call asks for, and what came of it.
#pragma once

#include <tacit/tridiagonal.h>

#include <algorithm>

#include "core/vec3.hpp"
#include "tridiagonal/number.hpp"

namespace tacit::tridiagonal {

using Status = tacit_gtsv_status;

/// Ends a call. It is caught at the C interface.
struct Refusal {
  Status status;
};

inline void require(bool condition, Status otherwise) {
  if (!condition) throw Refusal{otherwise};
}

/// lower·x[i−1] + diagonal·x[i] + upper·x[i+1] = rhs
template <class N>
struct Row {
  N lower;
  N diagonal;
  N upper;
  N rhs;
};

template <class N>
TACIT_INLINE Row<N> identity_row() {
  return {constant<N>(0), constant<N>(1), constant<N>(0), constant<N>(0)};
}

/// A view of `count` systems of `n` rows. For a plan's matrices, `rhs` is null.
template <class T>
struct Systems {
  Index n;
  Index count;
  const T* lower;
  const T* diagonal;
  const T* upper;
  T* rhs;
  Index row_stride;
  Index system_stride;
  bool periodic;

  /// `systems` of them, from `first` on.
  TACIT_HD Systems some(Index first, Index systems) const { return moved(first * system_stride, n, systems); }
  TACIT_HD Systems one(Index system) const { return some(system, 1); }
  /// A band of `rows` rows of each, from `first` on.
  TACIT_HD Systems band(Index first, Index rows) const { return moved(first * row_stride, rows, count); }

  /// Of the first system, with zeros for the corners that it ignores and for a missing right side.
  TACIT_HD Row<T> row(Index i) const {
    const Index at = i * row_stride;
    const T zero = constant<T>(0);
    return {i > 0 || periodic ? lower[at] : zero, diagonal[at], i < n - 1 || periodic ? upper[at] : zero,
            rhs == nullptr ? zero : rhs[at]};
  }

  /// The same for rows up to n beyond the ends, where the system repeats itself or has identity rows.
  TACIT_HD Row<T> extended_row(Index i) const {
    if (i >= 0 && i < n) return row(i);
    return periodic ? row(i - floor_div(i, n) * n) : identity_row<T>();
  }

  /// Why a method failed on the first system: bad numbers in it, or else the given cause.
  TACIT_HD Status cause_of_failure(Status otherwise) const {
    for (Index i = 0; i < n; ++i) {
      const Row<T> r = row(i);
      if (!is_finite(r.lower) || !is_finite(r.diagonal) || !is_finite(r.upper) || !is_finite(r.rhs))
        return TACIT_GTSV_NOT_FINITE;
    }
    return otherwise;
  }

 private:
  TACIT_HD Systems moved(Index by, Index rows, Index systems) const {
    T* const sides = rhs == nullptr ? nullptr : rhs + by;
    return {rows, systems, lower + by, diagonal + by, upper + by, sides, row_stride, system_stride, periodic};
  }
};

using SideGroups = tacit_gtsv_sides;

/// The flags, taken apart.
struct Options {
  bool periodic = false;
  unsigned method = 0;  ///< 0 leaves the choice to us.
  int threads = 1;

  TACIT_HD bool forced() const { return method != 0; }
  TACIT_HD bool allows(unsigned candidate) const { return method == 0 || method == candidate; }
};

struct Outcome : tacit_gtsv_report {
  explicit Outcome(Status of_call = TACIT_GTSV_OK) : tacit_gtsv_report{of_call, 0, -1, 0} {}

  static Outcome of_system(Index system, Status status, unsigned method = 0) {
    Outcome outcome;
    outcome.note(system, status);
    outcome.methods = status == TACIT_GTSV_OK ? method : 0;
    return outcome;
  }

  void note(Index system, Status its_status) {
    if (its_status == TACIT_GTSV_OK || (status != TACIT_GTSV_OK && first_bad <= system)) return;
    status = its_status;
    first_bad = system;
  }

  void merge(const Outcome& other) {
    note(other.first_bad, static_cast<Status>(other.status));
    methods |= other.methods;
    overlap = std::max(overlap, other.overlap);
  }
};

}  // namespace tacit::tridiagonal

/// For explicit instantiations.
#define TACIT_FOR_EACH_ELEMENT(INSTANTIATE) \
  INSTANTIATE(float) INSTANTIATE(double) INSTANTIATE(Complex<float>) INSTANTIATE(Complex<double>)
