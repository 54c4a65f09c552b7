// The moving bodies of a level on a GPU, and the launches over the cells that they sweep.
#pragma once

#include "solvers/lbm/step/gpu/gpu_tables.hpp"

namespace tacit::lbm {

/// A level's state at a step of the run, which a graph cannot freeze.
struct CoveredState {
  void* values;
  DriveRing drive;
  gpu::StepNumber run_step;
  Substep substep;
};

class DeviceMovingBodies {
 public:
  DeviceMovingBodies(const Level& level, const Mesh& mesh, gpu::Device& device);

  /// After all else that changes the populations in a step. No stretch is longer than a warp.
  void grip(List<Stretch> stretches, const CoveredState& state, const gpu::Stream& stream) const;
  /// Of that step. `extras` is the first of the CellArrays after the directions.
  void add_loads(const CoveredState& state, void* extras, BodyLoad* loads, const gpu::Stream& stream) const;

 private:
  const Level& level_;
  const Mesh& mesh_;
  std::vector<std::shared_ptr<void>> lists_;  ///< Of the tables.
  gpu::Array<MovingView::Body> bodies_;
  gpu::Array<Stretch> swept_;
  MovingView view_{};
};

}  // namespace tacit::lbm
