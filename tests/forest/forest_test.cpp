#include "forest/forest.hpp"

#include "forest/block_size.hpp"
#include "forest/hilbert.hpp"
#include "support/property.hpp"

namespace tacit {
namespace {

TEST(Hilbert, StepsFromNeighbourToNeighbour) {
  for (const Index3 size : {Index3{8, 8, 8}, Index3{16, 16, 1}, Index3{4, 1, 4}, Index3{1, 7, 1}}) {
    const std::vector<Index3> cells = hilbert_order(size);
    ASSERT_EQ(std::ssize(cells), size.x * size.y * size.z);
    for (std::size_t n = 1; n < cells.size(); ++n) EXPECT_EQ(dot(cells[n] - cells[n - 1], cells[n] - cells[n - 1]), 1);
  }
}

TEST(Forest, DealsEveryCellOnceAndEvenly) {
  check_property([] {
    const Grid grid{any_size({20, 20, 20}), {any_flag(), any_flag(), any_flag()}};
    const int ranks = static_cast<int>(any_of(1, 40));
    const Forest forest(grid, any_flag() ? any_size({9, 9, 25}) : choose_block_cells(grid, ranks), ranks);
    std::vector<int> owners(grid.box().volume());
    for (int rank = 0; rank < ranks; ++rank) {
      Index cells = 0;
      for (int block = forest.first_block(rank); block < forest.first_block(rank + 1); ++block) {
        RC_ASSERT(forest.owner_of(block) == rank);
        cells += forest.cells_of(block).volume();
        for_each_cell(forest.cells_of(block), [&](Index3 cell) { ++owners[grid.box().offset_of(cell)]; });
      }
      const Box largest_block{{}, forest.block_cells()};
      RC_ASSERT(cells <= grid.box().volume() / ranks + largest_block.volume());
    }
    RC_ASSERT(std::count(owners.begin(), owners.end(), 1) == grid.box().volume());
  });
}

TEST(Forest, ANeighbourHoldsTheCellBeyondTheBorder) {
  const Grid grid{{10, 7, 3}, {true, false, true}};
  const Forest forest(grid, {4, 4, 4}, 1);
  for (int block = 0; block < forest.block_count(); ++block) {
    for_each_cell(neighbourhood, [&](Index3 side) {
      const Index3 beyond = grid.wrap(forest.cells_of(block).border(side).lo + side);
      const std::optional<int> neighbour = forest.neighbour(block, side);
      EXPECT_TRUE(neighbour ? forest.cells_of(*neighbour).contains(beyond) : !grid.box().contains(beyond));
    });
  }
}

TEST(BlockSize, KeepsRowsWholeUnlessTheBoxIsVeryLong) {
  EXPECT_EQ(choose_block_cells({{192, 192, 192}, {}}, 4), (Index3{192, 96, 96}));
  EXPECT_EQ(choose_block_cells({{8000, 16, 1}, {}}, 8), (Index3{1000, 16, 1}));
}

}  // namespace
}  // namespace tacit
