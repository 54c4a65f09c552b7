// Layers of cells that are written more often than the whole box.
#pragma once

#include "solvers/lbm/case/flow_output.hpp"
#include "solvers/lbm/results/fields.hpp"

namespace tacit::lbm {

/// Its steps, but for the last.
Cadence cadence_of(const Slice& slice, const Timetable& timetable);

/// Its velocity, pressure and solid cells, to be written before the next step. `offset` is added to the pressure, as is
/// the datum at the start.
Snapshot take_slice(const Slice& slice, std::span<const LevelArrays> levels, Index step, double offset,
                    const MoreFields& more);

}  // namespace tacit::lbm
