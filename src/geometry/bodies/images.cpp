#include "geometry/bodies/images.hpp"

#include <tuple>

namespace tacit::bodies {
namespace {

/// By whole periods.
Shape moved_into_box(const Shape& shape, const Grid& grid) {
  const Shape endless = made_endless(shape, grid);
  const auto* round = std::get_if<Round>(&shape);
  const Point centre = round != nullptr ? round->center : bounds(endless).centre();
  Point shift;
  for (int axis = 0; axis < 3; ++axis) {
    const auto period = static_cast<double>(grid.size[axis]);
    if (grid.periodic[axis] && std::isfinite(centre[axis])) shift[axis] = -std::floor(centre[axis] / period) * period;
  }
  return shifted(endless, shift);
}

/// How many images lie on either side.
double images_beside(const Shape& base, const Grid& grid, int axis) {
  const auto* round = std::get_if<Round>(&base);
  const double length = bounds(base).size()[axis];
  const bool same_all_along = round != nullptr ? std::abs(round->axis[axis]) == 1 : std::isinf(length);
  if (!grid.periodic[axis] || same_all_along) return 0;
  if (!std::holds_alternative<Faceted>(base)) return 1;
  constexpr double cells_around_the_grid = 5;
  return std::ceil((length / 2 + cells_around_the_grid) / static_cast<double>(grid.size[axis]));
}

}  // namespace

Shape made_endless(Shape shape, const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid.periodic[axis] || bounds(shape).size()[axis] <= static_cast<double>(grid.size[axis]) - 1e-9) continue;
    if (const auto* voxels = std::get_if<Voxels>(&shape)) shape = voxels->repeated(axis);
    if (auto* cuboid = std::get_if<Cuboid>(&shape))
      std::tie(cuboid->min[axis], cuboid->max[axis]) = std::pair(-surface::infinity, surface::infinity);
  }
  return shape;
}

std::vector<Shape> images_of(const Shape& shape, const Grid& grid) {
  const Shape base = moved_into_box(shape, grid);
  Box periods;
  for (int axis = 0; axis < 3; ++axis) {
    const auto beside = static_cast<Index>(images_beside(base, grid, axis));
    periods = periods.with(axis, -beside, beside + 1);
  }
  std::vector<Shape> images{base};
  for_each_cell(periods, [&](Index3 n) {
    if (n != Index3{})
      images.push_back(shifted(base, to_point({n.x * grid.size.x, n.y * grid.size.y, n.z * grid.size.z})));
  });
  return images;
}

double count_images(const Shape& shape, const Grid& grid) {
  const Shape base = moved_into_box(shape, grid);
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) count *= 2 * images_beside(base, grid, axis) + 1;
  return count;
}

Box cells_around(const surface::Bounds& extent, const Grid& grid) {
  Box cells = grid.box();
  for (int axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<double>(grid.size[axis]);
    if (grid.periodic[axis] && (extent.min[axis] < 0 || extent.max[axis] > size)) continue;
    cells = cells.with(axis, static_cast<Index>(std::clamp(extent.min[axis], 0.0, size - 1)),
                       static_cast<Index>(std::clamp(extent.max[axis] + 1, 1.0, size)));
  }
  return cells;
}

}  // namespace tacit::bodies
