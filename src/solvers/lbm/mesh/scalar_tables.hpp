#pragma once

#include "solvers/lbm/mesh/scalar_mesh.hpp"
#include "solvers/lbm/physics/conduction.hpp"

namespace tacit::lbm {

/// Where a link meets its boundary.
struct LinkSite {
  int boundary;  ///< None for a solid's copy of a fluid cell's link.
  LevelCell cell;
  int face;
  Point place;
  double true_area;
  bool is_resolved_wall;  ///< Wetted, and without a wall law.
};

/// What one scalar's boundaries and solids do on one rank, in lattice units of the coarsest level. Heat is measured by
/// the fluid that it would warm by one degree.
class ScalarTables {
 public:
  /// All ranks make it together.
  ScalarTables(const Scalar& scalar, const ScalarMesh& mesh, const FlowCase& flow, const Communicator& ranks);

  double diffusivity() const { return scalar_.diffusivity * per_area_and_time(); }
  /// Whether any boundary depends on time.
  bool changes() const { return !changing_.empty(); }
  void update_inputs(double time);

  std::vector<LinkedCell> wall_cells;
  std::vector<ScalarLink> links;
  std::vector<LinkInput> inputs;
  std::vector<LinkSite> sites;

  // By place.
  std::vector<SolidCell> solid_cells{1};
  std::vector<int> solid_bodies{0};
  std::vector<double> solid_volumes{0};
  std::vector<std::uint32_t> first_neighbours{0, 0};
  std::vector<SolidNeighbour> neighbours;

 private:
  double per_area_and_time() const { return flow_.units.time / (flow_.units.length * flow_.units.length); }
  double conductivity_of(int body) const;
  ThermalWall thermal_wall(int level, const Contact& wet) const;
  ScalarLink link_to_solid(int level, const Contact& wet, int body) const;
  bool brings_surroundings(int boundary) const;
  void add_link(const ScalarLink& link, const TouchingCell& cell, const Contact& contact, int boundary);
  void add_wet_link(const TouchingCell& cell, const Contact& contact, std::uint32_t other_place);
  void add_dry_link(const TouchingCell& cell, const Contact& contact, int body);
  void add_solid(const TouchingCell& cell, int body, const std::array<std::vector<double>, 3>& widths);
  template <class Evaluate>
  void set_input(std::size_t link, Evaluate evaluate);

  Scalar scalar_;
  const FlowCase& flow_;
  std::vector<std::size_t> changing_;
};

}  // namespace tacit::lbm
