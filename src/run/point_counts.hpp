// Convergence studies of cases whose grids are given by numbers of points.
#pragma once

#include <string>
#include <vector>

#include "run/solver.hpp"

namespace tacit {

struct PointCount {
  std::string key;  ///< In the table `grid`. A count of 1 stays 1.
  Index count;
  bool has_both_ends = false;
  Index multiple = 1;  ///< Of the number of intervals.
};

/// Scales the counts together. A step that the case gives is kept on the coarsest grid, and falls with the spacing.
std::vector<GridSequence> scale_point_counts(const std::vector<PointCount>& counts, const CaseFile& file);

}  // namespace tacit
