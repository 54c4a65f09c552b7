#include "solvers/lbm/case/wetting.hpp"

namespace tacit::lbm {

using bodies::FluidComponent;
using surface::Aperture;

std::vector<Point> points_on(const Aperture& aperture, int dimensions) {
  const surface::Bounds& extent = aperture.extent();
  const Index count = std::clamp<Index>(std::llround(extent.longest_side() / 3), 24, 200);
  std::vector<Point> points;
  for_each_cell({{}, {count, dimensions == 3 ? count : 1, 1}}, [&](Index3 node) {
    const auto along = [&](int axis) {
      return extent.min[axis] + centre_of(node)[axis] / static_cast<double>(count) * extent.size()[axis];
    };
    if (const std::optional<Point> point = aperture.point_at(along(0), dimensions == 3 ? along(1) : 0))
      points.push_back(*point);
  });
  return points;
}

Medium medium_at(Point point, const FlowCase& flow, const Geometry& geometry) {
  if (geometry.body_at(point)) return Medium::solid;
  Medium medium = Medium::fluid;
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    if (point[axis] >= 0 && point[axis] <= to_point(flow.grid.size)[axis]) continue;
    if (flow.faces[face_number(axis, point[axis] > 0)].kind >= FaceKind::moving_wall) return Medium::solid;
    medium = Medium::frictionless;
  }
  return medium;
}

double wetted_share(const Aperture& aperture, double distance, const FlowCase& flow, const Geometry& geometry) {
  const std::vector<Point> points = points_on(aperture, flow.dimensions());
  const auto wetted = std::ranges::count_if(points, [&](Point point) {
    return medium_at(point + distance * aperture.normal(), flow, geometry) == Medium::fluid;
  });
  return static_cast<double>(wetted) / static_cast<double>(std::max<std::size_t>(points.size(), 1));
}

std::set<std::size_t> components_at(const Aperture& aperture, std::span<const FluidComponent> components,
                                    int dimensions, const Geometry& geometry) {
  std::set<std::size_t> found;
  for (const Point& point : points_on(aperture, dimensions)) {
    const Point start = point + 0.01 * aperture.normal();
    const Point ahead = point + aperture.normal();
    const Index3 cell{std::llround(std::floor(ahead.x)), std::llround(std::floor(ahead.y)),
                      std::llround(std::floor(ahead.z))};
    if (geometry.body_at(start) || geometry.first_hit(start, centre_of(cell) - start)) continue;
    const auto holder = std::ranges::find_if(components, [&](const FluidComponent& one) { return one.holds(cell); });
    if (holder != components.end()) found.insert(holder - components.begin());
  }
  return found;
}

}  // namespace tacit::lbm
