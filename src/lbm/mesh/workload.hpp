#pragma once

#include <vector>

#include "forest/deal.hpp"
#include "lbm/mesh/level.hpp"

namespace tacit::lbm {

/// The time of a link, over that of a cell's update. docs/performance.md says how they were measured.
struct LinkWeights {
  static constexpr double wall = 0.25;
  static constexpr double seam = 0.3;
};

/// What a level's cells cost, from a sample of the geometry that is fine enough for so many ranks.
/// It does not communicate, and every rank gets the same.
std::vector<Load> estimate_loads(const Level& level, int ranks);

/// The bytes of a stored cell, with all its arrays.
double bytes_per_cell(const FlowCase& flow);

}  // namespace tacit::lbm
