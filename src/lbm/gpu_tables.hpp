// The mesh as flat tables, with an entry for each GPU thread or block.
#pragma once

#include <span>
#include <vector>

#include "gpu/device.hpp"
#include "lbm/halo_plan.hpp"

namespace tacit::lbm {

/// Whole rows of a piece, few enough for 32-bit arithmetic. Its cells go to consecutive threads.
struct DevicePiece {
  CellAddress corner;
  unsigned first_block;  ///< Of threads.
  unsigned cells;
  unsigned row_cells;
  unsigned plane_rows;
};

/// What one launch sweeps: the rims of all a rank's blocks, or their interiors.
struct SweepTables {
  /// So many links of a run go to one warp.
  static constexpr int run_length = 32;

  SweepTables(const Mesh& mesh, std::span<const Piece> swept, int block_threads, gpu::Device& device);

  gpu::Array<DevicePiece> pieces;
  Index threads = 0;
  gpu::Array<CopyRun> runs;
  gpu::Array<CopyRun> single_copies;
  gpu::Array<Index> cuts;  ///< Places in the mesh's list, since a cut link has a state.
  gpu::Array<OpenCell> open_cells;
};

/// The slot of each value of the halo messages.
gpu::Array<Slot> message_slots(const HaloPlan::Way& way, gpu::Device& device);

}  // namespace tacit::lbm
