#pragma once

#include "io/snapshot.hpp"
#include "run/window.hpp"
#include "solvers/lbm/case/flow_output.hpp"
#include "solvers/lbm/results/level_arrays.hpp"

namespace tacit::lbm {

/// What lies between the lattice's δρ and the fields, besides the datum at the start.
struct FieldOffsets {
  double excess;                     ///< Is taken off δρ.
  double pressure;                   ///< Is added.
  double mean_pressure;              ///< Likewise, to the mean.
  std::optional<TimeWindow> window;  ///< Of the means; absent until they have a sample.
};

/// Gives the fields that a level has beyond the flow's.
using MoreFields = std::function<std::vector<GlobalArray>(const LevelArrays& level)>;

/// What take_snapshot() keeps on a rank while the file is written.
double snapshot_buffer_bytes(const Forest& forest, const Machine& machine);

std::vector<SnapshotAxis> snapshot_axes(const FlowCase& flow);

/// The velocity, the pressure with an offset, and the solid cells. They are read from the state as it is, and so
/// nothing is kept for the cells that are not asked for.
std::vector<GlobalArray> present_fields(const LevelArrays& level, Index step, double offset);

/// What a field file holds, in the case's units. Solid cells count as fluid at rest. All ranks call it together.
Snapshot take_snapshot(std::span<const LevelArrays> levels, const Forest& forest, Index step,
                       const FieldOffsets& offsets, const FlowOutput& output, const Communicator& ranks);

}  // namespace tacit::lbm
