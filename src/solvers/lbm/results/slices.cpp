#include "solvers/lbm/results/slices.hpp"

namespace tacit::lbm {
namespace {

/// A plane between two layers takes the upper one.
Box layer_of(const Slice& slice, const Level& level) {
  const Index number = std::clamp<Index>(std::llround(std::floor(std::ldexp(slice.at, level.number) + 1e-6)), 0,
                                         level.grid.size[slice.axis] - 1);
  return level.grid.box().with(slice.axis, number, number + 1);
}

std::vector<Box> parts_in(const Box& layer, const std::vector<Box>& boxes, Index3 origin) {
  std::vector<Box> parts;
  for (const Box& box : boxes) {
    if (overlap(box, layer)) parts.push_back(intersection(box, layer).shifted(-origin));
  }
  return parts;
}

/// On a uniform grid the layer becomes the whole array. On a refined one its cells keep their indices.
GlobalArray cut_out(GlobalArray array, const Box& layer) {
  const Index3 origin = array.patchwork ? Index3{} : layer.lo;
  if (array.patchwork) {
    array.patchwork = std::make_shared<Patchwork>(parts_in(layer, array.patchwork->boxes.boxes(), origin));
  } else {
    array.size = layer.size();
  }
  array.owned = parts_in(layer, array.owned, origin);
  array.read = [origin, read = std::move(array.read)](const Box& cells, std::span<double> values) {
    read(cells.shifted(origin), values);
  };
  return array;
}

}  // namespace

Cadence cadence_of(const Slice& slice, const Timetable& timetable) {
  return {slice.every / timetable.time_step, timetable.fields.offset};
}

Snapshot take_slice(const Slice& slice, std::span<const LevelArrays> levels, Index step, double offset,
                    const MoreFields& more) {
  Snapshot snapshot{.name = slice.name, .axes = snapshot_axes(levels.front().local().level.flow)};
  for (const LevelArrays& level : levels) {
    std::vector<GlobalArray>& arrays = levels.size() == 1 ? snapshot.arrays : snapshot.levels.emplace_back();
    std::vector<GlobalArray> whole = present_fields(level, step, offset);
    std::ranges::move(more(level), std::back_inserter(whole));
    for (GlobalArray& array : whole) arrays.push_back(cut_out(std::move(array), layer_of(slice, level.local().level)));
  }
  if (levels.size() == 1) {
    SnapshotAxis& across = snapshot.axes[slice.axis];
    across.start += across.spacing * static_cast<double>(layer_of(slice, levels.front().local().level).lo[slice.axis]);
    across.cells = 1;
    snapshot.is_layer = true;
  }
  return snapshot;
}

}  // namespace tacit::lbm
