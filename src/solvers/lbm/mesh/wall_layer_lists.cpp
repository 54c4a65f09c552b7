#include "solvers/lbm/mesh/wall_layer_lists.hpp"

#include "solvers/lbm/physics/wall_model.hpp"

namespace tacit::lbm {

void WallLayer::add_row(std::span<const LayerCell> cells, FaceDrive& drive) {
  for (const LayerCell& cell : cells) add_cell(cell, drive);
  runs.close_row();
  links.close_row();
}

void WallLayer::add_cell(const LayerCell& cell, FaceDrive& drive) {
  const auto narrow = [&](int axis) { return static_cast<std::int32_t>(cell.at[axis]); };
  if (runs.row_is_empty() || runs.items.back().x + runs.items.back().length != cell.at.x)
    runs.items.push_back({cell.address, narrow(0), 0, static_cast<std::uint32_t>(extras.size())});
  ++runs.items.back().length;

  LayerExtras& own = extras.emplace_back();
  const auto& [normal, distance, of_body] = cell.wall;
  Point motion = of_body;
  if (cell.moving_face) {
    const Point foot = centre_of(cell.at) - distance * normal;
    motion = drive.velocity_at_start(*cell.moving_face, foot);
    if (drive.changes(*cell.moving_face)) own.drive = drive.add_velocity(*cell.moving_face, foot);
    is_driven = is_driven || own.drive != LayerExtras::none;
  }
  for (int n = 0; const double value : {normal.x, normal.y, normal.z, distance, motion.x, motion.y, motion.z})
    columns[n++].push_back(static_cast<float>(value));

  if (cell.links.empty()) return;
  own.slip = static_cast<std::int32_t>(slips.size());
  for (SlipLink link : cell.links) {
    link.slip = own.slip;
    links.items.push_back(link);
  }
  slips.push_back(unknown_slip);
  slipping_cells.push_back({narrow(0), narrow(1), narrow(2)});
}

void WallLayer::finish() {
  if (empty()) return;
  law = tabulate_wall_law();
  for (std::vector<float>& column : columns) {
    column.resize(column.size() + padding);
    column.shrink_to_fit();
  }
  links.items.shrink_to_fit();
}

}  // namespace tacit::lbm
