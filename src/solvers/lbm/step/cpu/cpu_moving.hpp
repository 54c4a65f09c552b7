// The loops over the cells that moving bodies cover.
#pragma once

#include "solvers/lbm/physics/moving_cells.hpp"
#include "solvers/lbm/physics/wall_links.hpp"
#include "solvers/lbm/step/cpu/cpu_rows.hpp"

namespace tacit::lbm {

template <class Stored>
struct CoveredCells {
  const Layout& layout;
  int q;
  const MovingView& view;
  const Box& swept;
  const Pose* poses;
  Populations<Stored> g;

  /// After all else that changes the rows' populations in a step, while they are in the cache.
  void grip(const Rows& rows) const;
  /// Of the last step. `loads` are those of all bodies.
  void add_loads(const Box& cells, const CellForce<Arithmetic<Stored>>& force, std::span<BodyLoad> loads) const;
};

}  // namespace tacit::lbm
