#pragma once

#include <vector>

#include "core/box.hpp"

namespace tacit {

/// The cells of a box of this size along a Hilbert curve through the smallest cube of side 2^n that holds it.
/// Axes of one cell take no part, so a flat box gets the plane curve.
std::vector<Index3> hilbert_order(Index3 size);

}  // namespace tacit
