#pragma once

#include <span>
#include <vector>

#include "core/box_tree.hpp"
#include "engine/graph/thread_pool.hpp"
#include "solvers/lbm/mesh/level.hpp"

namespace tacit::lbm {

/// What the bodies leave of a level's cells in one block, and where they cut the links of those.
class BlockScan {
 public:
  struct CutLink {
    std::int32_t y;
    std::int32_t x;
    std::int16_t direction;
    std::int16_t opening;  ///< Negative for a wall.
    std::int32_t body;
    double fraction;
  };

  /// `own` are all the cells that the level holds.
  BlockScan(const Level& level, const BoxTree& own, const Box& block, ThreadPool& pool);

  Region fluid() const;
  /// Cell after cell.
  std::span<const CutLink> cuts_in_row(Index y, Index z) const;
  /// Adds to each body's count.
  void count_solid_cells(std::span<Index> by_body) const;

 private:
  /// Some rows of one plane.
  struct Band {
    std::vector<Box> boxes;
    std::vector<CellRun> fluid;
    std::vector<std::pair<int, Index>> solid;  ///< A body, and a number of cells.
    std::vector<CutLink> cuts;

    void scan_row(const Level& level, const Geometry& near, const Box& row);
    void scan_links(const Level& level, const Geometry& near, Index3 cell);
  };

  static constexpr Index band_rows = 64;

  std::size_t band_of(Index y, Index z) const {
    return (z - corner_.z) * bands_per_plane_ + (y - corner_.y) / band_rows;
  }

  Index3 corner_;
  Index bands_per_plane_;
  std::vector<Band> bands_;
};

}  // namespace tacit::lbm
