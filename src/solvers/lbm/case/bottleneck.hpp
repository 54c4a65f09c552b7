#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// The smallest cross-section that all of an opening's flow passes before it reaches another opening, to some 20 %, in
/// cells. Infinite if a coarse look at the vessel finds no way.
double bottleneck_behind(const Opening& inlet, const FlowCase& flow);

}  // namespace tacit::lbm
