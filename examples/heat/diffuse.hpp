#pragma once

#include "grid/field_view.hpp"

namespace tacit::heat {

/// A forward-Euler step of ∂T/∂t = κ∇²T, with the seven-point Laplacian.
struct Diffuse {
  grid::FieldView temperature;
  double fourier;  ///< κ dt / h²; stable up to 1/6.

  TACIT_HD double operator()(Index step, Index3 cell) const {
    const auto at = [&](Index x, Index y, Index z) { return temperature(step - 1, cell + Index3{x, y, z}); };
    const double around = at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1);
    return at(0, 0, 0) + fourier * (around - 6 * at(0, 0, 0));
  }
};

}  // namespace tacit::heat
