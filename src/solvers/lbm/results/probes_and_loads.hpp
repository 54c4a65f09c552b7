// Measurements at places: values at points, and loads on bodies. All are in the case's units, and the same on
// every rank, to the bit, whatever the decomposition.
#pragma once

#include <vector>

#include "engine/comm/communicator.hpp"
#include "solvers/lbm/mesh/interpolation.hpp"
#include "solvers/lbm/results/sampler.hpp"
#include "solvers/lbm/results/wetted_surface.hpp"
#include "solvers/lbm/step/coupling.hpp"

namespace tacit::lbm {

/// A point on a seam goes to the finer level.
const LocalLevel& level_holding(Point point, const Hierarchy& hierarchy);

struct PointValue {
  Point velocity;
  double pressure;
};

class PointProbes {
 public:
  /// Each is measured on the level that holds it.
  PointProbes(const std::vector<Point>& points, const FlowCase& flow, Hierarchy& hierarchy);

  /// This rank's, by level.
  std::vector<std::vector<Stretch>> cells() const;
  /// From the present state, without a sampler.
  std::vector<Reading> read_cells(Index step) const;
  /// Likewise, from the mean fields.
  std::vector<Reading> read_means() const;
  /// From readings of those cells at a step, or without one of their means. `offset` is added to the pressure, as is
  /// the datum at the start.
  std::vector<PointValue> values(std::span<const Reading> readings, std::optional<Index> step, double offset,
                                 const Communicator& ranks);

 private:
  struct Share {
    std::size_t point;
    double weight;
    bool of_pressure;
  };
  struct OwnCells {
    std::vector<Stretch> cells;
    std::vector<Share> shares;  ///< Of each.
  };

  Units units_;
  PressureDatum datum_;
  std::array<Face, 6> faces_;
  Hierarchy& hierarchy_;
  std::vector<Interpolation> points_;
  std::vector<bool> is_wet_;
  std::vector<OwnCells> by_level_;
};

/// What the bodies take from the lattice in the coming step.
struct Loads {
  std::vector<ForceTorque> on_bodies;
  double lost_mass = 0;        ///< In cells of the coarsest level.
  std::vector<double> powers;  ///< That each body gives to the fluid, if any of them moves.
};

Loads measure_loads(const Hierarchy& hierarchy, Sampler& sampler, Index step, const Communicator& ranks);

/// At an opening's rim, the wall's links take some that the opening's area stands for, and with them its pressure.
/// This takes that off again. `offset` is added to the lattice's pressures.
void add_loads_at_rims(const FlowCase& flow, Coupling& coupling, Index step, double offset, Loads& loads);

}  // namespace tacit::lbm
