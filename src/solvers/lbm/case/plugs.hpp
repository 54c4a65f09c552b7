#pragma once

#include "solvers/lbm/case/disc.hpp"

namespace tacit::lbm {

/// Turns each disc to the side from which fluid leads on. Returns the solids behind the discs, which also fill what
/// they cut off.
std::vector<bodies::Solid> plug_discs(std::vector<OpeningPlace>& places, const FlowCase& flow);

}  // namespace tacit::lbm
