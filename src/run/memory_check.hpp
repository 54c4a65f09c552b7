#pragma once

#include "run/solver.hpp"

namespace tacit {

/// Refuses a plan whose arrays do not fit beside what the ranks hold already, which includes its meshes.
/// Ranks that are only planned may run elsewhere, so for them a lack of memory is a warning.
void check_memory(SolverPlan& plan, const Hardware& hardware, int planned_ranks);

}  // namespace tacit
