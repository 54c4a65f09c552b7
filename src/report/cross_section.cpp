#include "report/cross_section.hpp"

#include <algorithm>
#include <numbers>

namespace tacit::report {

Grid cross_section_grid(const Grid& polar) {
  constexpr Index side = 300;
  const double radius = polar.first_centre.x + static_cast<double>(polar.cells.x - 1) * polar.spacing.x;
  const double pixel = 2 * radius / side;
  return {2, {side, side, 1}, {pixel / 2 - radius, pixel / 2 - radius, 0}, {pixel, pixel, pixel}, {"x", "y"}};
}

SliceImage cross_section(const SliceImage& image, const Slice& slice, const Grid& polar) {
  const Grid square = cross_section_grid(polar);
  const Index pixels = square.cells.x * square.cells.y;
  SliceImage ring{
      std::vector<bool>(pixels, true), {image.pictures.size(), std::vector<float>(pixels)}, image.vector_sizes};
  const auto sample_number = [&](int axis, double coordinate) {
    const double cell = (coordinate - polar.first_centre[axis]) / polar.spacing[axis];
    return (cell - static_cast<double>(slice.first[axis])) / static_cast<double>(slice.stride[axis]);
  };
  for (Index n = 0; n < pixels; ++n) {
    const Point at = square.first_centre + square.spacing.x * to_point({n % square.cells.x, n / square.cells.x, 0});
    const double radial = sample_number(0, std::hypot(at.x, at.y));
    const double around = sample_number(1, std::atan2(at.y, at.x) + (at.y < 0 ? 2 * std::numbers::pi : 0));
    if (!(radial >= 0 && radial < static_cast<double>(slice.width() - 1) && std::abs(around) < 1e9)) continue;
    ring.solid[n] = false;
    const auto i = static_cast<Index>(radial);
    const auto j = static_cast<Index>(std::floor(around));
    for (std::size_t picture = 0; picture < image.pictures.size(); ++picture) {
      const auto along_r = [&](Index row) {
        const float* values =
            &image.pictures[picture][(row - floor_div(row, slice.height()) * slice.height()) * slice.width() + i];
        return values[0] + (radial - static_cast<double>(i)) * (values[1] - values[0]);
      };
      ring.pictures[picture][n] =
          static_cast<float>(along_r(j) + (around - static_cast<double>(j)) * (along_r(j + 1) - along_r(j)));
    }
  }
  return ring;
}

}  // namespace tacit::report
