// After Hamilton, "Compact Hilbert indices" (2006): a cube's children are visited in Gray-code order, turned and
// mirrored by the corner at which the curve enters it and the axis along which it leaves.
#include "forest/hilbert.hpp"

#include <bit>

namespace tacit {
namespace {

unsigned gray_code(unsigned n) { return n ^ (n >> 1U); }

struct Walk {
  Box box;
  std::vector<int> axes;
  std::vector<Index3> cells;

  unsigned rotate_left(unsigned bits, unsigned by) const {
    const auto width = static_cast<unsigned>(axes.size());
    by %= width;
    return ((bits << by) | (bits >> (width - by))) & ((1U << width) - 1);
  }

  void visit(Index3 corner, Index side, unsigned entry, unsigned exit_axis) {
    if (!box.contains(corner)) return;
    if (side == 1) return cells.push_back(corner);
    const auto width = static_cast<unsigned>(axes.size());
    for (unsigned n = 0; n < 1U << width; ++n) {
      const unsigned place = rotate_left(gray_code(n), exit_axis + 1) ^ entry;
      Index3 child = corner;
      for (unsigned bit = 0; bit < width; ++bit) child[axes[bit]] += ((place >> bit) & 1U) * (side / 2);
      const unsigned child_entry = n == 0 ? 0 : gray_code((n - 1) & ~1U);
      const unsigned child_exit = n == 0 ? 0 : std::countr_one((n - 1) | 1U) % width;
      visit(child, side / 2, entry ^ rotate_left(child_entry, exit_axis + 1), (exit_axis + child_exit + 1) % width);
    }
  }
};

}  // namespace

std::vector<Index3> hilbert_order(Index3 size) {
  Walk walk{{{}, size}};
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 1) walk.axes.push_back(axis);
  }
  // The curve's first half is the low half of its first axis. Giving that role to the slowest axis makes
  // the first cut between ranks the cheapest one.
  std::reverse(walk.axes.begin(), walk.axes.end());
  const auto longest = static_cast<std::uint64_t>(std::max({size.x, size.y, size.z}));
  walk.visit({}, static_cast<Index>(std::bit_ceil(longest)), 0, 0);
  return std::move(walk.cells);
}

}  // namespace tacit
