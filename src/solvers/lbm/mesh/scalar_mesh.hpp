#pragma once

#include "solvers/lbm/mesh/contacts.hpp"
#include "solvers/lbm/mesh/layout.hpp"
#include "solvers/lbm/physics/scalar_links.hpp"

#include "engine/graph/thread_pool.hpp"

namespace tacit::lbm {

/// A cell, and all that it meets but its like on its own level.
struct TouchingCell {
  LevelCell cell;
  std::uint32_t place;
  std::vector<Contact> contacts;
  std::vector<std::uint32_t> other_places;  ///< By contact, among the fluid or the solid cells.
  std::array<std::uint32_t, 6> alike{};     ///< Of a solid cell, by face: the places of those, or 0.
};

/// One rank's cells of all levels as the scalars see them: the fluid, and the solids that conduct.
struct ScalarMesh {
  struct LevelLayout {
    const Level& level;
    const Layout& layout;
  };

  /// All ranks make it together.
  ScalarMesh(std::span<const LevelLayout> levels, const Forest& forest, Index longest_run, const Communicator& ranks,
             ThreadPool& pool);

  NumberedRuns bodies;  ///< The cells within any, by its number.
  CellIndex fluid;
  CellIndex solid;  ///< This rank's own come first.
  GhostPlan fluid_ghosts;
  GhostPlan solid_ghosts;
  std::vector<Range> runs_of_level;
  std::vector<ScalarRun> runs;
  std::vector<Index3> first_cells;  ///< Of those.

  // For the scalars to take over.
  std::vector<float> open_faces;
  std::vector<LinkedCell> seam_cells;
  std::vector<ScalarSeam> seams;
  std::vector<TouchingCell> wall_cells;
  std::vector<TouchingCell> solid_cells;  ///< By place, from 1.
};

inline bool has_eddy_viscosity(const FlowCase& flow) {
  return flow.relaxation.subgrid != SubgridModel::none || flow.models_walls_on(0);
}

// What the scalars need, in bytes: for each fluid cell, for each area of a wall, and for the solids and the faces of
// the box within some cells.
double scalar_bytes_per_cell(const FlowCase& flow);
double scalar_bytes_per_area(const FlowCase& flow);
double scalar_bytes_within(const Level& level, const Box& cells);

}  // namespace tacit::lbm
