#pragma once

#include "io/snapshot.hpp"
#include "lbm/results/level_arrays.hpp"

namespace tacit::lbm {

/// What a field file holds, in the case's units. Solid cells count as fluid at rest.
/// All ranks call it together.
Snapshot take_snapshot(std::span<const LevelArrays> levels, const Forest& forest, Index step, bool with_means,
                       const Communicator& ranks);

}  // namespace tacit::lbm
