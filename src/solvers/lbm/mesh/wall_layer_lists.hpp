#pragma once

#include "solvers/lbm/mesh/face_drive.hpp"
#include "solvers/lbm/mesh/layer_row.hpp"
#include "solvers/lbm/physics/log_table.hpp"

namespace tacit::lbm {

/// One rank's share of a level's wall layer.
struct WallLayer {
  /// A SIMD batch may read so far beyond the last cell.
  static constexpr std::size_t padding = 16;
  /// What a cell that lies flat on a wall needs with those behind it, but for its links.
  static constexpr double bytes_per_area =
      wall_layer_depth * (near_wall_columns * sizeof(float) + sizeof(LayerExtras) + sizeof(LayerRun) / 4.0) +
      sizeof(Slip) + sizeof(Vec3<std::int32_t>);

  std::vector<TableSegment> law;
  RowLists<LayerRun> runs;
  std::array<std::vector<float>, near_wall_columns> columns;
  std::vector<LayerExtras> extras;
  bool is_driven = false;  ///< Whether any of those has a drive.

  RowLists<SlipLink> links;
  std::vector<Slip> slips;
  std::vector<Vec3<std::int32_t>> slipping_cells;  ///< Of each slip.

  bool empty() const { return extras.empty(); }
  void add_row(std::span<const LayerCell> cells, FaceDrive& drive);
  void finish();

 private:
  void add_cell(const LayerCell& cell, FaceDrive& drive);
};

}  // namespace tacit::lbm
