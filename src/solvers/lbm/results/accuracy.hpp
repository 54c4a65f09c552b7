// The checks by which a run says how far its results can be trusted.
#pragma once

#include <span>
#include <vector>

#include "run/solver.hpp"
#include "solvers/lbm/results/wetted_surface.hpp"

namespace tacit::lbm {

/// What a run has found, in lattice units of the coarsest level.
struct FlowStatistics {
  double top_speed;     ///< Since the means began.
  Point fastest_place;  ///< At the end.
  double fluid_volume;
  double rms_speed;
  double lost_mass;  ///< In a step: through walls, or piling up in a box that is open.
  /// How far the means of the window's halves differ; absent if nothing is averaged.
  std::optional<double> drift_of_means;
  double distance_from_steady;
  double cells_across_opening;  ///< The narrowest.
};

std::vector<Check> check_accuracy(const Hierarchy& hierarchy, std::span<const WettedSurface> surfaces,
                                  const FlowStatistics& found);

}  // namespace tacit::lbm
