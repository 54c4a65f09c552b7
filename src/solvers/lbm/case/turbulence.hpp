// Where a case models what its cells cannot resolve.
#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// Sets the subgrid model, and the levels whose walls are modelled. The case needs its scales.
void read_turbulence_model(const Setting& lattice, FlowCase& flow);

}  // namespace tacit::lbm
