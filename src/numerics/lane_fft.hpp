// Fourier transforms for dealiased products, of as many lines at once as a SIMD batch has lanes. For short lines that
// lie that way already, this spares the shuffles that a library needs to vectorise within a line.
#pragma once

#include <vector>

#include "core/simd.hpp"
// The batch's overloads come first.
#include "core/vec3.hpp"
#include "numerics/butterfly.hpp"

namespace tacit {

/// Mode n lies `n * stride` from mode 0, and its imaginary parts `to_imaginary` after its real ones.
template <class Real>
struct LaneModes {
  Real* zero;
  Index stride;
  Index to_imaginary;
};

/// Takes the modes −most … most to a line of points, and back. Threads may share one.
///
/// The way there is a forward transform by decimation in frequency, and the way back retraces it; neither is
/// normalised. Both work in place, so the points lie in an order of their own, which a product does not mind.
/// They meet in butterflies on blocks of adjacent points. Those are left to the caller, who can then take a block
/// to its points, work on them and take them back without leaving the registers.
template <class Real>
class LaneFft {
 public:
  using Element = Complex<Batch<Real>>;

  /// `size` is above 3·most, and one that fast_fft_size returns.
  LaneFft(Index size, Index most);

  void modes_to_blocks(LaneModes<const Real> modes, Element* line) const;
  /// Spoils the line.
  void blocks_to_modes(Element* line, LaneModes<Real> modes) const;
  /// With the blocks' butterflies.
  void modes_to_points(LaneModes<const Real> modes, Element* line) const;

  /// Calls visit(first point, number of points) for each block. The number is a compile-time constant, and even.
  template <class Visit>
  TACIT_INLINE void for_each_block(Visit visit) const {
    const Index size = size_;
    if (passes_.back().apart == 8) {
      for (Index first = 0; first < size; first += 8) visit(first, std::integral_constant<int, 8>{});
    } else {
      for (Index first = 0; first < size; first += 4) visit(first, std::integral_constant<int, 4>{});
    }
  }

  /// The points of a block that modes_to_blocks has left. GCC keeps them in registers only if they are not const.
  template <int Count>
  TACIT_INLINE static Points<Batch<Real>, Count> points_of(const Element* block) {
    Points<Batch<Real>, Count> points;
    unroll<Count>([&](auto n) TACIT_INLINE_LAMBDA { assign(points[n], block[n]); });
    butterfly<Count>(points);
    return points;
  }

  /// Makes a block for blocks_to_modes.
  template <int Count>
  TACIT_INLINE static void put_points(Points<Batch<Real>, Count>& points, Element* block) {
    backward_butterfly<Count>(points);
    unroll<Count>([&](auto n) TACIT_INLINE_LAMBDA { assign(block[n], points[n]); });
  }

  struct Pass {
    int radix;
    Index apart;  ///< The points of a butterfly.
    std::vector<Complex<Real>> twiddles;
  };

 private:
  Index size_;
  Index most_;
  std::vector<Pass> passes_;  ///< From the modes to the blocks.
};

}  // namespace tacit
