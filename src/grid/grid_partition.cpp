#include "grid/grid_partition.hpp"

namespace tacit::grid {
namespace {

std::vector<SplitAxis> axes_of(const Grid& grid, Index reach) {
  // A cut across x shortens the rows, and keeps the engine from taking several steps in the cache.
  constexpr Point cost{0.25, 0.01, 0};
  std::vector<SplitAxis> axes;
  for (const int axis : {0, 1, 2}) {
    axes.push_back({std::string(1, "xyz"[axis]), grid.size[axis], grid.size[axis] / std::max<Index>(reach, 1),
                    cost[axis], 4 * static_cast<double>(reach)});
  }
  return axes;
}

/// The layers of `outer` that lie beyond `inner` on one side, whose components are −1, 0 or 1.
Box beyond(const Box& inner, const Box& outer, Index3 side) {
  Box layers = inner;
  for (int axis = 0; axis < 3; ++axis) {
    if (side[axis] < 0) layers = layers.with(axis, outer.lo[axis], inner.lo[axis]);
    if (side[axis] > 0) layers = layers.with(axis, inner.hi[axis], outer.hi[axis]);
  }
  return layers;
}

}  // namespace

Partition::Partition(const Grid& grid, Index reach, const Setting& split, int ranks)
    : grid_(grid), reach_(reach), ranks_(axes_of(grid, reach), split, ranks) {}

Box Partition::block(int rank) const {
  Box cells;
  for (int axis = 0; axis < 3; ++axis)
    cells = cells.with(axis, ranks_.part(axis, rank).begin, ranks_.part(axis, rank).end);
  return cells;
}

Vec3<bool> Partition::wraps() const {
  Vec3<bool> alone = grid_.periodic;
  for (int axis = 0; axis < 3; ++axis) alone[axis] = alone[axis] && ranks_.count(axis) == 1;
  return alone;
}

std::vector<Border> Partition::borders(int rank) const {
  const Box cells = block(rank);
  std::vector<Border> all;
  for_each_cell(neighbourhood, [&](Index3 side) {
    const Box ghosts = beyond(cells, cells.grown(reach_), side);
    int other = rank;
    for (int axis = 0; axis < 3; ++axis) other = ranks_.neighbour(axis, other, static_cast<int>(side[axis]));
    if (other != rank && grid_.box().contains(grid_.wrap(ghosts.lo)))
      all.push_back({other, ghosts.shifted(-reach_ * side), ghosts, side});
  });
  return all;
}

MemoryNeed Partition::memory_needed(int rank, bool on_gpu) const {
  const double messages = 2 * load(rank).bytes_sent;
  const double bytes = 2 * sizeof(double) * static_cast<double>(block(rank).grown(reach_).volume()) + messages;
  return on_gpu ? MemoryNeed{messages, bytes} : MemoryNeed{bytes, 0};
}

RankLoad Partition::load(int rank) const {
  Index sent = 0;
  for (const Border& border : borders(rank)) sent += border.own.volume();
  return {static_cast<double>(block(rank).volume()), static_cast<double>(sent) * sizeof(double)};
}

}  // namespace tacit::grid
