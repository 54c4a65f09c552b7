#pragma once

#include "run/solver.hpp"

namespace tacit {

/// Adds to a plan's facts how work, messages and memory fall to its ranks. All ranks at hand call it together.
void describe_ranks(SolverPlan& plan, const Hardware& hardware, int planned_ranks);

}  // namespace tacit
