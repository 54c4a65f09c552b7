#pragma once

#include <string>
#include <vector>

#include "run/rank_grid.hpp"
#include "run/solver.hpp"

namespace tacit::grid {

/// What passes between a rank's block and one of its neighbours.
struct Border {
  int rank;
  Box own;     ///< The cells that are sent.
  Box ghosts;  ///< Where those received are kept: beside the block, and so perhaps outside the grid.
  Index3 side;
};

/// A uniform grid with one block on each rank. It does not communicate, and so serves a plan for any number of ranks.
class Partition {
 public:
  /// `reach` is how far stencils read. `split` may give the counts of ranks along x, y and z.
  Partition(const Grid& grid, Index reach, const Setting& split, int ranks);

  const Grid& grid() const { return grid_; }
  Index reach() const { return reach_; }
  std::string description() const { return ranks_.description(); }

  Box block(int rank) const;
  /// The axes along which a block is its own neighbour.
  Vec3<bool> wraps() const;
  /// With other ranks, across faces, edges and corners.
  std::vector<Border> borders(int rank) const;

  /// These two are for a solver that keeps, updates and exchanges one GridField.
  MemoryNeed memory_needed(int rank, bool on_gpu) const;
  RankLoad load(int rank) const;

 private:
  Grid grid_;
  Index reach_;
  RankGrid ranks_;
};

}  // namespace tacit::grid
