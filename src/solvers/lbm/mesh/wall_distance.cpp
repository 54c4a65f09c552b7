#include "solvers/lbm/mesh/wall_distance.hpp"

namespace tacit::lbm {

WallDistance::Nearest WallDistance::from(Point point) const {
  Nearest nearest{level_.geometry.distance(point)};
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const double gap = face % 2 == 0 ? point[axis] : static_cast<double>(level_.grid.size[axis]) - point[axis];
    if (counts_(level_.faces.kind(face)) && gap < nearest.distance) nearest = {gap, face};
  }
  return nearest;
}

Point WallDistance::normal(Point point, const Nearest& nearest) const {
  if (nearest.face) return -to_point(outward_of(*nearest.face));
  constexpr double step = 1e-5;
  Point rise;
  for (int axis = 0; axis < level_.flow.dimensions(); ++axis) {
    Point beside = point;
    beside[axis] += step;
    rise[axis] = level_.geometry.distance(beside) - nearest.distance;
  }
  return norm(rise) > step / 10 ? 1 / norm(rise) * rise : Point{};
}

}  // namespace tacit::lbm
