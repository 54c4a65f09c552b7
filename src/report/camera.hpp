#pragma once

#include <string>
#include <vector>

#include "core/vec3.hpp"

namespace tacit::report {

/// A parallel projection, by three unit vectors.
struct Camera {
  Point right;
  Point up;
  Point back;  ///< Towards the viewer.

  Point see(Point point) const { return {dot(right, point), dot(up, point), dot(back, point)}; }
};

/// `from` points at the viewer. The two need not be at right angles; if they are parallel, any way is up.
Camera camera_from(Point from, Point up);

/// A little from above, on the two sides where the points spread widest, with their length across the picture.
std::vector<Camera> broadside_cameras(const std::vector<Point>& points);

/// Small arrows that show where x, y and z point.
std::string axes_svg(const Camera& camera);

}  // namespace tacit::report
