#pragma once

#include "gpu/space.hpp"
#include "solvers/lbm/mesh/scalar_mesh.hpp"
#include "solvers/lbm/step/hierarchy.hpp"
#include "solvers/lbm/step/scalar_kernels.hpp"

namespace tacit::lbm {

/// Records a kernel for so many items, after all earlier work of the scalars.
template <class Kernel>
void run_in_turn(Step& step, const std::string& name, Index items, Index bytes_each, const Kernel& kernel) {
  if (items == 0) return;
  step.as_one({writes(step.recorder().field("scalars"))}, [&] {
    Loop loop = step.loop(name, {Axis{"item", items}});
    loop.touches(reads(step.recorder().field("scalar tables")), bytes_each);
    loop.run(kernel);
  });
}

/// Fills the ghosts of some cells, within a step.
class GhostExchange {
 public:
  GhostExchange(const GhostPlan& plan, std::string name, int columns, Subdomain& subdomain);

  /// There must be as many columns.
  void record(Step& step, const GhostColumns& columns) const;

 private:
  /// The cells of all messages that go one way.
  struct Messages {
    Messages(const std::map<int, GhostPlan::Places>& by_rank, int columns, gpu::Space space);

    std::vector<HaloPart> parts;
    std::vector<Index> starts{0};
    gpu::Array<std::uint32_t> places;
  };

  HaloKernels halo_kernels(const GhostColumns& columns) const;

  std::string name_;
  bool on_gpu_;
  gpu::Array<std::uint32_t> originals_;
  gpu::Array<std::uint32_t> images_;
  Messages sent_;
  Messages received_;
  PackedHalo halo_;
};

/// What all scalars share on one rank: the cells, where the kernels see them, and the flow that carries them.
/// All ranks make each call together.
class ScalarCells {
 public:
  ScalarCells(const Forest& forest, Hierarchy& hierarchy);

  /// At a step of the run, from the populations.
  void read_flow(Index step) { reading_.queue(step); }

  template <class Rule>
  void run_over(Step& step, const std::string& name, Range some_runs, const Rule& rule) const {
    const Index each = space.device != nullptr ? cells_of_gpu_run : 1;
    const Index cells_each = std::max<Index>(mesh.fluid.size() / std::max<Index>(each * runs.size, 1), 1);
    run_in_turn(step, name, each * some_runs.size(), 32 * cells_each,
                OverRuns<Rule>{runs.data() + some_runs.begin, rule});
  }

  Hierarchy& hierarchy;
  const FlowCase& flow;
  gpu::Space space;
  ScalarMesh mesh;
  Index stride;  ///< Of the arrays for the fluid.
  gpu::Array<ScalarRun> runs;
  gpu::Array<LinkedCell> seam_cells;
  gpu::Array<ScalarSeam> seams;
  GhostExchange fluid_ghosts;
  GhostExchange solid_ghosts;
  CarryingFlow carrying{};

 private:
  int flow_columns() const { return flow.dimensions() + (has_eddy_viscosity(flow) ? 1 : 0); }
  void record_reading(Step& step) const;

  GhostExchange flow_ghosts_;
  gpu::Array<float> open_faces_;
  gpu::Array<float> flow_values_;
  gpu::Array<MixedCell> mixed_cells_;
  Routine reading_;
};

}  // namespace tacit::lbm
