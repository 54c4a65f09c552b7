// Which fluid cells are joined to which.
#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "geometry/bodies/geometry.hpp"

namespace tacit::bodies {

/// Fluid cells that links join to each other, and to no others.
struct FluidComponent {
  Index cells = 0;
  Index3 first_cell;
  std::bitset<6> faces;   ///< Of the box, that it touches: x_min, x_max, y_min, …
  std::bitset<3> loops;   ///< The periodic axes along which it leads on into its own next period.
  std::vector<Box> runs;  ///< Its cells, row after row, if they were asked for.

  bool holds(Index3 cell) const;
};

enum class Runs { left_out, listed };

/// `links` lead from a cell to its neighbours: one of each opposite pair, none rising in z, and the shortest first,
/// since those leave the others little to do. The time grows with the rows and wall cells of the box around the bodies;
/// if that box has more than 2^28 cells, nothing is returned.
std::optional<std::vector<FluidComponent>> find_fluid_components(const std::vector<Solid>& bodies, const Grid& grid,
                                                                 const std::vector<Index3>& links,
                                                                 Runs runs = Runs::left_out);

}  // namespace tacit::bodies
