#pragma once

#include <vector>

#include "solvers/lbm/mesh/level.hpp"
#include "solvers/lbm/physics/thinning.hpp"

namespace tacit::lbm {

/// What look_up_rates() reads on a level. It is empty for a Newtonian fluid.
std::vector<TableSegment> make_rate_table(const Level& level);

/// The level's relaxation, with its table where the kernels see it.
inline Relaxation with_rate_table(const Level& level, const TableSegment* table) {
  Relaxation relaxation = level.relaxation;
  if (level.thinning) relaxation.rate_table = table;
  return relaxation;
}

}  // namespace tacit::lbm
