#include "solvers/lbm/mesh/block_scan.hpp"

#include <tuple>

namespace tacit::lbm {

BlockScan::BlockScan(const Level& level, const BoxTree& own, const Box& block, ThreadPool& pool)
    : corner_(block.lo),
      bands_per_plane_(ceil_div(block.size().y, band_rows)),
      bands_(block.size().z * bands_per_plane_) {
  for (const int number : own.overlapping(block)) {
    const Box box = intersection(own.boxes()[number], block);
    for (Index z = box.lo.z; z < box.hi.z; ++z) {
      for (Index y = box.lo.y, end = 0; y < box.hi.y; y = end) {
        end = std::min(corner_.y + round_up(y - corner_.y + 1, band_rows), box.hi.y);
        bands_[band_of(y, z)].boxes.push_back(box.with(2, z, z + 1).with(1, y, end));
      }
    }
  }
  const Geometry near_block = level.geometry.near(block);
  pool.for_each(bands_.size(), [&](std::size_t number, int /*thread*/) {
    Band& band = bands_[number];
    for (const Box& box : band.boxes) {
      const Geometry near_band = near_block.near(box);
      for_each_row(box, [&](Index3 first) {
        const Box row = box.with(1, first.y, first.y + 1);
        band.scan_row(level, near_band.near(row), row);
      });
    }
    if (band.boxes.size() > 1) {
      std::stable_sort(band.cuts.begin(), band.cuts.end(),
                       [](const CutLink& a, const CutLink& b) { return std::tie(a.y, a.x) < std::tie(b.y, b.x); });
    }
    band.cuts.shrink_to_fit();
  });
}

void BlockScan::Band::scan_row(const Level& level, const Geometry& near, const Box& row) {
  for (const RowPart& part : near.scan_row(row.lo, row.hi.x)) {
    if (part.body) {
      if (*part.body != bodies::no_body) solid.emplace_back(*part.body, part.end - part.begin);
      continue;
    }
    fluid.push_back({row.lo.z, row.lo.y, {part.begin, part.end}});
    for (Index3 cell{part.begin, row.lo.y, row.lo.z}; part.beside_wall && cell.x < part.end; ++cell.x)
      scan_links(level, near.near(single_cell(cell)), cell);
  }
}

void BlockScan::Band::scan_links(const Level& level, const Geometry& near, Index3 cell) {
  static constexpr std::array<Index3, 27> steps = [] {  // velocity() would build its table for each link
    std::array<Index3, 27> all{};
    for (int i = 0; i < 27; ++i) all[i] = velocity(i);
    return all;
  }();
  for (int i = 1; i < level.flow.q; ++i) {
    const bool leaves_box = !level.grid.box().contains(cell + steps[i]);
    std::optional<Hit> hit = leaves_box ? level.faces.cut(near, cell, i) : near.cut_of_link(cell, steps[i]);
    // Round-off may set a body's periodic image apart from the body.
    if (!hit && leaves_box) {
      const Index3 beyond = level.grid.wrap(level.faces.origin(cell, opposite(i)).writer);
      if (const std::optional<int> body = level.geometry.body_at(centre_of(beyond))) hit = Hit{*body, 0.5};
    }
    if (!hit && !leaves_box) continue;
    // An opening may also lie on a wall of the box.
    if (!hit && level.faces.origin(cell, opposite(i)).kind != FaceKind::wall) continue;
    const auto [body, fraction] = hit.value_or(Hit{bodies::no_body, 0.5});
    const std::optional<int> opening = level.opening_at(centre_of(cell) + fraction * to_point(steps[i]), steps[i]);
    if (!hit && !opening) continue;
    cuts.push_back({static_cast<std::int32_t>(cell.y), static_cast<std::int32_t>(cell.x), static_cast<std::int16_t>(i),
                    static_cast<std::int16_t>(opening.value_or(-1)), body, fraction});
  }
}

Region BlockScan::fluid() const {
  std::vector<CellRun> runs;
  for (const Band& band : bands_) runs.insert(runs.end(), band.fluid.begin(), band.fluid.end());
  return Region(std::move(runs));
}

std::span<const BlockScan::CutLink> BlockScan::cuts_in_row(Index y, Index z) const {
  const std::vector<CutLink>& cuts = bands_[band_of(y, z)].cuts;
  const auto first = std::partition_point(cuts.begin(), cuts.end(), [&](const CutLink& cut) { return cut.y < y; });
  return {first, std::partition_point(first, cuts.end(), [&](const CutLink& cut) { return cut.y == y; })};
}

void BlockScan::count_solid_cells(std::span<Index> by_body) const {
  for (const Band& band : bands_) {
    for (const auto& [body, cells] : band.solid) by_body[body] += cells;
  }
}

}  // namespace tacit::lbm
