#pragma once

#include <optional>
#include <vector>

#include "core/box.hpp"

namespace tacit {

/// A grid cut into blocks of one size, the last along each axis smaller if need be. Blocks are numbered along a
/// Hilbert curve, and each rank gets a stretch of it with about the same number of cells, or none.
class Forest {
 public:
  Forest(const Grid& grid, Index3 block_cells, int ranks);

  const Grid& grid() const { return grid_; }
  Index3 block_cells() const { return block_cells_; }
  int block_count() const { return static_cast<int>(positions_.size()); }
  int rank_count() const { return static_cast<int>(rank_starts_.size()) - 1; }

  Box cells_of(int block) const;
  int owner_of(int block) const;
  /// The block across a face, an edge or a corner, also a periodic one. It may be the same block.
  std::optional<int> neighbour(int block, Index3 side) const;

  /// A rank owns the blocks from this one up to the next rank's first.
  int first_block(int rank) const { return rank_starts_[rank]; }
  std::vector<Box> boxes_of(int rank) const;

 private:
  Grid grid_;
  Index3 block_cells_;
  Grid blocks_;
  std::vector<Index3> positions_;
  std::vector<int> block_at_;
  std::vector<int> rank_starts_;
};

/// How many blocks there are along each axis.
Index3 blocks_per_axis(Index3 cells, Index3 block_cells);

}  // namespace tacit
