#pragma once

#include <vector>

#include "geometry/forest/octree.hpp"
#include "solvers/lbm/mesh/faces.hpp"
#include "solvers/lbm/mesh/sponge.hpp"
#include "solvers/lbm/physics/links.hpp"
#include "solvers/lbm/physics/wall_links.hpp"

namespace tacit::lbm {

template <class Real>
struct WallModel;

/// A case in the lattice units of one level. Each level halves the cell and the step of the one before, so velocity
/// and density stay as they are, τ − ½ doubles, and an acceleration halves.
struct Level {
  Level(const FlowCase& flow_case, const Octree& octree, int level);

  Holder holder(Index3 cell) const { return tree.levels() == 1 ? Holder::here : tree.holder(number, cell); }
  /// Of a point that is given in cells of the coarsest level.
  Point from_coarsest(Point point) const;
  Point to_coarsest(Point point) const;
  Absorption absorption(int face) const;
  /// The one that a link crosses outwards, if it meets a wall at this point.
  std::optional<int> opening_at(Point point, Index3 link) const;
  double cell_reynolds() const { return flow.cell_reynolds(number); }
  /// TRT's Λ at a relaxation time.
  double magic_product(double relaxation_time) const;
  /// `law` is where the kernels see it. Unless the model `advances`, it changes only slips that are unknown.
  template <class Real>
  WallModel<Real> wall_model(const TableSegment* law, bool advances) const {
    return {law, static_cast<Real>(wall_viscosity), advances ? static_cast<float>(2 * flow.top_lattice_speed()) : 0};
  }
  /// The share of a cell of the coarsest level that one of its own takes.
  double cell_volume() const { return std::ldexp(1, -number * flow.dimensions()); }

  const FlowCase& flow;
  const Octree& tree;
  int number;
  Grid grid;
  Units units;
  Relaxation relaxation;
  std::optional<ShearThinning> thinning;
  double wall_viscosity;  ///< At the shear rates beside a wall that is modelled.
  Geometry geometry;
  Faces faces;
  Sponge sponge;
  std::vector<BodyFrame> frames;
  std::vector<double> wall_damping;  ///< Of each body's links.
};

}  // namespace tacit::lbm
