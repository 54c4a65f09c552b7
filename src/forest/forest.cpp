#include "forest/forest.hpp"

#include <algorithm>

#include "forest/hilbert.hpp"

namespace tacit {

Index3 blocks_per_axis(Index3 cells, Index3 block_cells) {
  return {ceil_div(cells.x, block_cells.x), ceil_div(cells.y, block_cells.y), ceil_div(cells.z, block_cells.z)};
}

Forest::Forest(const Grid& grid, Index3 block_cells, int ranks)
    : grid_(grid),
      block_cells_(intersection(grid.box(), {{}, block_cells}).size()),
      blocks_{blocks_per_axis(grid.size, block_cells), grid.periodic},
      positions_(hilbert_order(blocks_.size)),
      block_at_(positions_.size()) {
  const double cells_per_rank = static_cast<double>(grid.box().volume()) / ranks;
  double dealt = 0;
  for (int block = 0; block < block_count(); ++block) {
    block_at_[blocks_.box().offset_of(positions_[block])] = block;
    const auto cells = static_cast<double>(cells_of(block).volume());
    // A block goes to the rank whose share holds its middle; with a block for each rank, to its own.
    const int rank = block_count() <= ranks ? block : static_cast<int>((dealt + cells / 2) / cells_per_rank);
    rank_starts_.resize(rank + 1, block);
    dealt += cells;
  }
  rank_starts_.resize(ranks + 1, block_count());
}

Box Forest::cells_of(int block) const {
  const Index3 position = positions_[block];
  const Index3 corner{position.x * block_cells_.x, position.y * block_cells_.y, position.z * block_cells_.z};
  return intersection({corner, corner + block_cells_}, grid_.box());
}

int Forest::owner_of(int block) const {
  return static_cast<int>(std::upper_bound(rank_starts_.begin(), rank_starts_.end(), block) - rank_starts_.begin()) - 1;
}

std::optional<int> Forest::neighbour(int block, Index3 side) const {
  const Index3 position = blocks_.wrap(positions_[block] + side);
  if (!blocks_.box().contains(position)) return std::nullopt;
  return block_at_[blocks_.box().offset_of(position)];
}

std::vector<Box> Forest::boxes_of(int rank) const {
  std::vector<Box> boxes;
  for (int block = first_block(rank); block < first_block(rank + 1); ++block) boxes.push_back(cells_of(block));
  return boxes;
}

}  // namespace tacit
