// The heat flux on the surfaces of bodies.
#pragma once

#include "solvers/lbm/results/surface_net.hpp"
#include "solvers/lbm/step/carried_scalar.hpp"

namespace tacit::lbm {

/// The heat that crosses each link of a body. The root rank alone has it.
class WallHeat {
 public:
  /// All ranks make it together. The temperature must be at this step.
  WallHeat(CarriedScalar& temperature, const FlowCase& flow, Index step, const Communicator& ranks);

  /// Into the fluid, for each facet of a net. A link that grazes the wall tells little, so a facet takes the mean of
  /// those around its corners.
  void add_fluxes(const SurfaceNet& net, std::span<const WallSample> links, std::vector<double>& fluxes) const;

 private:
  struct Crossing {
    LevelCell cell;
    int direction;
    double flow;
    double area;

    auto key() const { return std::pair(cell.key(), direction); }
  };

  std::vector<Crossing> crossings_;
};

}  // namespace tacit::lbm
