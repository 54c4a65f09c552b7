// Boxes of cells in a global index space. x varies fastest everywhere.
#pragma once

#include <algorithm>
#include <vector>

#include "core/vec3.hpp"

namespace tacit {

/// The cells from `lo` up to, but not including, `hi`.
struct Box {
  Index3 lo;
  Index3 hi;

  friend constexpr bool operator==(const Box&, const Box&) = default;

  TACIT_HD constexpr Index3 size() const { return hi - lo; }
  TACIT_HD constexpr bool empty() const { return hi.x <= lo.x || hi.y <= lo.y || hi.z <= lo.z; }
  TACIT_HD constexpr Index volume() const { return empty() ? 0 : size().x * size().y * size().z; }

  TACIT_HD constexpr bool contains(Index3 cell) const {
    return cell.x >= lo.x && cell.x < hi.x && cell.y >= lo.y && cell.y < hi.y && cell.z >= lo.z && cell.z < hi.z;
  }

  /// The place of `cell` in an array that holds just this box.
  TACIT_HD constexpr Index offset_of(Index3 cell) const {
    return ((cell.z - lo.z) * size().y + cell.y - lo.y) * size().x + cell.x - lo.x;
  }

  constexpr Box grown(Index cells) const {
    return {lo - Index3{cells, cells, cells}, hi + Index3{cells, cells, cells}};
  }
  constexpr Box shifted(Index3 by) const { return {lo + by, hi + by}; }

  /// The same box with another range along one axis.
  constexpr Box with(int axis, Index begin, Index end) const {
    Box box = *this;
    box.lo[axis] = begin;
    box.hi[axis] = end;
    return box;
  }

  /// The outermost cells towards `side`, whose components are −1, 0 or 1: a face, an edge or a corner.
  Box border(Index3 side) const;
};

constexpr Box single_cell(Index3 cell) { return {cell, cell + Index3{1, 1, 1}}; }

constexpr Box intersection(const Box& a, const Box& b) {
  return {{std::max(a.lo.x, b.lo.x), std::max(a.lo.y, b.lo.y), std::max(a.lo.z, b.lo.z)},
          {std::min(a.hi.x, b.hi.x), std::min(a.hi.y, b.hi.y), std::min(a.hi.z, b.hi.z)}};
}

constexpr bool overlap(const Box& a, const Box& b) { return !intersection(a, b).empty(); }

/// The smallest box that holds both.
Box hull(const Box& a, const Box& b);

/// Cuts a box into slabs of at most `max_cells` cells, across the slowest axis that allows it, in memory order.
std::vector<Box> slabs(const Box& box, Index max_cells);

/// Calls visit(first cell of the row) for each row along x.
template <class Visit>
void for_each_row(const Box& box, Visit visit) {
  if (box.empty()) return;
  for (Index z = box.lo.z; z < box.hi.z; ++z) {
    for (Index y = box.lo.y; y < box.hi.y; ++y) visit(Index3{box.lo.x, y, z});
  }
}

template <class Visit>
void for_each_cell(const Box& box, Visit visit) {
  for_each_row(box, [&](Index3 cell) {
    for (; cell.x < box.hi.x; ++cell.x) visit(cell);
  });
}

/// Calls visit(part) for up to six disjoint boxes that together are `box` without `hole`.
template <class Visit>
void for_each_remainder(Box box, const Box& hole, Visit visit) {
  if (!overlap(box, hole)) return visit(box);
  for (int axis = 2; axis >= 0; --axis) {
    if (box.lo[axis] < hole.lo[axis]) visit(box.with(axis, box.lo[axis], hole.lo[axis]));
    if (box.hi[axis] > hole.hi[axis]) visit(box.with(axis, hole.hi[axis], box.hi[axis]));
    box = intersection(box, box.with(axis, hole.lo[axis], hole.hi[axis]));
  }
}

/// The offsets from a cell or block to itself and its 26 neighbours.
inline constexpr Box neighbourhood{{-1, -1, -1}, {2, 2, 2}};

/// A global index space that starts at 0 and may wrap around.
struct Grid {
  Index3 size{1, 1, 1};
  Vec3<bool> periodic;

  constexpr Box box() const { return {{}, size}; }

  /// Brings a cell back along the periodic axes. It may still lie outside along the others.
  constexpr Index3 wrap(Index3 cell) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis]) cell[axis] -= floor_div(cell[axis], size[axis]) * size[axis];
    }
    return cell;
  }

  /// Calls visit(part) for the boxes within the grid that `box`, at most one period outside it, stands for.
  template <class Visit>
  void for_each_image(const Box& box, Visit visit) const {
    Box shifts = single_cell({});
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis]) shifts = shifts.with(axis, box.hi[axis] > size[axis] ? -1 : 0, box.lo[axis] < 0 ? 2 : 1);
    }
    for_each_cell(shifts, [&](Index3 n) {
      const Box part = intersection(box.shifted({n.x * size.x, n.y * size.y, n.z * size.z}), this->box());
      if (!part.empty()) visit(part);
    });
  }
};

}  // namespace tacit
