// Fourier transforms of as many lines at once as a SIMD batch has lanes. For short lines that lie that way already,
// this spares the shuffles that a library needs to vectorise within a line.
#pragma once

#include <vector>

#include "core/simd.hpp"
// The batch's overloads come first.
#include "core/complex.hpp"
#include "core/vec3.hpp"

namespace tacit {

/// Forward and unnormalised, by Stockham's algorithm. Threads may share one.
template <class Real>
class LaneFft {
 public:
  using Element = Complex<Batch<Real>>;

  /// `size` is one that fast_fft_size returns. Element n of an input lies at `places[n]`, so zeros need be stored
  /// only once, and in any order.
  LaneFft(Index size, const std::vector<int>& places);

  /// `scratch` has room for two lines.
  void transform(const Element* in, Element* out, Element* scratch) const;

  struct Pass {
    void (*run)(const Pass& pass, const Element* in, Element* out);
    Index groups;  ///< Of butterflies that have the same twiddle factors.
    Index stride;
    std::vector<int> places;  ///< In bytes, of the inputs of the first pass.
    std::vector<Element> twiddles;
  };

 private:
  Index size_;
  std::vector<Pass> passes_;
};

}  // namespace tacit
