#pragma once

#include <optional>
#include <vector>

#include "solvers/lbm/mesh/block_scan.hpp"
#include "solvers/lbm/mesh/mesh.hpp"

namespace tacit::lbm {

/// The links of one row of cells that do not simply stream. They lack the numbers that run through a whole mesh, those
/// of the drive table, the buffer links and the messages, so that rows can be looked at in any order.
struct RowLinks {
  /// A share of an inlet's flux that walls block, and where it would have come in.
  struct BlockedInflow {
    Point position;
    double share = 0;
  };

  struct Copy {
    Index3 cell;
    int direction;
    Slot target;
    std::optional<Slot> source;  ///< Absent if it comes from the coarser level.
    std::optional<int> moving_face;
    BlockedInflow blocked;
  };

  struct FromOtherRank {
    int rank;
    int group;
    HaloRequest request;
    Slot target;
  };

  /// A ghost cell beyond an open face.
  struct Ghost {
    Index3 cell;
    CellAddress address;
    Index3 outward;
    int face;
  };

  struct ThroughOpening {
    CellAddress address;
    int opening;
    std::size_t wall;  ///< Among the row's general wall links.
  };

  std::vector<Copy> copies;
  std::vector<FromOtherRank> from_other_ranks;
  std::vector<LinkFromFiner> from_finer;
  std::vector<HalfwayLink> halfway_walls;
  std::vector<WallLink> interpolated_walls;
  std::vector<GeneralWallLink> general_walls;
  std::vector<LayerCell> layer_cells;
  std::vector<Ghost> ghosts;
  std::vector<ThroughOpening> through_openings;
  std::vector<LeakyCell> leaky_cells;
};

/// A row of a patch.
struct PatchRow {
  int patch;
  Index3 first;
  std::span<const BlockScan::CutLink> cuts;
};

/// Needs only the mesh's layout. Threads may call it at once, each with seams of its own.
RowLinks find_links(const PatchRow& row, const Mesh& mesh, const Level& level, const Forest& forest, Seams seams);

}  // namespace tacit::lbm
