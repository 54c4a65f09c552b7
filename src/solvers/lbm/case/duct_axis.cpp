#include "solvers/lbm/case/duct_axis.hpp"

#include "core/box.hpp"

namespace tacit::lbm {
namespace {

/// Of the fluid in a rectangle at some depth, in the aperture's coordinates. There is none if it reaches the border.
std::optional<Point> centroid_of_fluid(const surface::Aperture& aperture, const surface::Bounds& window, double depth,
                                       int dimensions, const std::function<Medium(Point)>& medium) {
  const Index3 count = dimensions == 3 ? Index3{100, 100, 1} : Index3{2000, 1, 1};
  Point sum;
  double wetted = 0;
  bool is_enclosed = true;
  for_each_cell({{}, count}, [&](Index3 node) {
    Point place{0, 0, depth};
    bool is_on_border = false;
    for (int axis = 0; axis + 1 < dimensions; ++axis) {
      const Point share = to_point(node) + Point{0.5, 0.5, 0};
      place[axis] = window.min[axis] + share[axis] / to_point(count)[axis] * window.size()[axis];
      is_on_border = is_on_border || node[axis] == 0 || node[axis] + 1 == count[axis];
    }
    if (!is_enclosed || medium(aperture.from_plane(place)) != Medium::fluid) return;
    is_enclosed = !is_on_border;
    sum = sum + place;
    ++wetted;
  });
  return is_enclosed && wetted > 0 ? std::optional((1 / wetted) * sum) : std::nullopt;
}

}  // namespace

std::optional<Point> slanted_axis(const CrossSection& section, int dimensions,
                                  const std::function<Medium(Point)>& medium) {
  const surface::Aperture& aperture = section.aperture();
  const double near = aperture.extent().max.z + 0.01;
  const double far = near + 0.15 * section.diameter();
  surface::Bounds window;
  for (const Point& point : section.wetted_points()) window.include(aperture.to_plane(point));
  window = window.grown(2 * far + 0.1 * section.diameter());  // for slants of up to 65°
  const std::optional<Point> first = centroid_of_fluid(aperture, window, near, dimensions, medium);
  const std::optional<Point> second =
      first ? centroid_of_fluid(aperture, window, far, dimensions, medium) : std::nullopt;
  if (!second) return std::nullopt;
  const Point way = aperture.from_plane(*second) - aperture.from_plane(*first);
  constexpr double cosine_of_5_degrees = 0.9962;
  const double cosine = dot(way, aperture.normal()) / norm(way);
  return cosine < cosine_of_5_degrees && cosine > 0.4 ? std::optional((1 / norm(way)) * way) : std::nullopt;
}

}  // namespace tacit::lbm
