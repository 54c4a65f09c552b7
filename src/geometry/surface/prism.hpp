#pragma once

#include <vector>

#include "geometry/surface/welding.hpp"

namespace tacit::surface {

/// A polygon as a closed mesh that reaches equally far above and below its plane of constant z. In that plane, the
/// distances are the polygon's, since the ends are further away than the sides.
TriangleMesh prism_over(const std::vector<Point>& polygon);

/// It reaches by `rise` to either side of the polygon, whose plane must hold the middle of its bounds.
TriangleMesh prism_about(const std::vector<Point>& polygon, Point rise);

}  // namespace tacit::surface
