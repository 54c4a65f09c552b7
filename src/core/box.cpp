#include "core/box.hpp"

namespace tacit {

Box Box::border(Index3 side) const {
  Box cells = *this;
  for (int axis = 0; axis < 3; ++axis) {
    if (side[axis] < 0) cells.hi[axis] = lo[axis] + 1;
    if (side[axis] > 0) cells.lo[axis] = hi[axis] - 1;
  }
  return cells;
}

Box hull(const Box& a, const Box& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  Box both;
  for (int axis = 0; axis < 3; ++axis) {
    both = both.with(axis, std::min(a.lo[axis], b.lo[axis]), std::max(a.hi[axis], b.hi[axis]));
  }
  return both;
}

std::vector<Box> slabs(const Box& box, Index max_cells) {
  std::vector<Box> parts;
  if (box.empty()) return parts;
  Index3 shape;
  Index room = max_cells;
  for (int axis = 0; axis < 3; ++axis) {
    shape[axis] = std::clamp<Index>(room, 1, box.size()[axis]);
    room /= box.size()[axis];
  }
  for (Index z = box.lo.z; z < box.hi.z; z += shape.z) {
    for (Index y = box.lo.y; y < box.hi.y; y += shape.y) {
      for (Index x = box.lo.x; x < box.hi.x; x += shape.x) {
        parts.push_back(intersection(box, {{x, y, z}, Index3{x, y, z} + shape}));
      }
    }
  }
  return parts;
}

}  // namespace tacit
