#include "geometry/surface/prism.hpp"

namespace tacit::surface {

namespace {

Bounds extent_of(const std::vector<Point>& polygon) {
  Bounds extent;
  for (const Point& corner : polygon) extent.include(corner);
  return extent;
}

}  // namespace

TriangleMesh prism_over(const std::vector<Point>& polygon) {
  const Point size = extent_of(polygon).size();
  constexpr double clearance = 2;  // of the links, where lengths are in cells
  return prism_about(polygon, {0, 0, std::min(size.x, size.y) / 2 + clearance});
}

TriangleMesh prism_about(const std::vector<Point>& polygon, Point rise) {
  const Bounds extent = extent_of(polygon);
  // The ends are fans about these two. Where a fan folds over, its triangles cancel in the winding number.
  TriangleMesh mesh{{extent.centre() - rise, extent.centre() + rise}};
  const auto count = static_cast<int>(polygon.size());
  for (int n = 0; n < count; ++n) {
    mesh.vertices.insert(mesh.vertices.end(), {polygon[n] - rise, polygon[n] + rise});
    const int low = 2 + 2 * n;
    const int next = 2 + 2 * ((n + 1) % count);
    mesh.faces.insert(mesh.faces.end(),
                      {{low, next, next + 1}, {low, next + 1, low + 1}, {0, next, low}, {1, low + 1, next + 1}});
  }
  return mesh;
}

}  // namespace tacit::surface
