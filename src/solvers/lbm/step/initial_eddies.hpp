#pragma once

#include <span>
#include <vector>

#include "solvers/lbm/mesh/level.hpp"

namespace tacit::lbm {

/// The case's initial turbulence at the centres of some cells. It has no divergence, and passes through no wall.
std::vector<Point> initial_eddies(const Level& level, std::span<const Index3> cells);

}  // namespace tacit::lbm
