#pragma once

#include "run/json.hpp"
#include "solvers/lbm/case/flow_output.hpp"

namespace tacit::lbm {

/// Puts the scalars before the flow in a list of plots.
void add_scalar_plots(const FlowCase& flow, const FlowOutput& output, Json& list);

}  // namespace tacit::lbm
