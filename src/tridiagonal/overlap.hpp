// How far a partition of a dominant system must reach into its neighbours for them not to matter.
#pragma once

#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

/// The largest |lower|, |upper| and |lower| + |upper| of some rows, each divided by the row's |diagonal|.
template <class V>
struct Couplings {
  V lower = V(0.0F);
  V upper = V(0.0F);
  V both = V(0.0F);

  /// A NaN may slip through here, but not through the solve that follows.
  template <class N>
  TACIT_INLINE void note(N row_lower, N row_diagonal, N row_upper) {
    const N inverse = inverse_of(row_diagonal);
    const V to_lower = modulus(row_lower * inverse);
    const V to_upper = modulus(row_upper * inverse);
    merge({to_lower, to_upper, to_lower + to_upper});
  }

  TACIT_INLINE void merge(const Couplings& other) {
    lower = greater(other.lower, lower);
    upper = greater(other.upper, upper);
    both = greater(other.both, both);
  }
};

/// Where decoupling is forced. It serves any matrix with a dominance of 1.01.
inline constexpr Index most_forced_overlap = 4096;
inline constexpr Index no_overlap_suffices = std::numeric_limits<Index>::max();

/// Cutting a system m rows away changes an unknown by at most ρ^(m+1)·max|x|. This is the m for which ρ^m is the unit
/// roundoff. ρ = 1/δ always holds; with α + γ < 1 for the largest couplings, so does 2·max(α, γ) / (1 + √(1 − 4αγ)).
template <class Real>
TACIT_HD Index overlap_for(const Couplings<Real>& couplings) {
  const double alpha = couplings.lower;
  const double gamma = couplings.upper;
  double decay = couplings.both;
  if (alpha + gamma < 1) decay = lesser(decay, 2 * greater(alpha, gamma) / (1 + std::sqrt(1 - 4 * alpha * gamma)));
  if (!(decay < 1)) return no_overlap_suffices;
  return static_cast<Index>(std::ceil(std::log(0.5 * epsilon<Real>) / std::log(decay)));
}

}  // namespace tacit::tridiagonal
