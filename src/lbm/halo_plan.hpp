#pragma once

#include <vector>

#include "comm/halo_exchange.hpp"
#include "lbm/mesh.hpp"

namespace tacit::lbm {

/// The populations that cross between this rank and others in a step: 5 of 19 for a cell on a face.
/// A part holds what one block gets from one of its 26 sides. Bodies play no role, so the two ends agree unasked.
struct HaloPlan {
  struct Way {
    std::vector<HaloPart> parts;
    std::vector<std::vector<MessageRun>> runs;  ///< By part.
  };

  HaloPlan(const FlowCase& flow, const Forest& forest, const Layout& layout, int rank);

  Way sent;
  Way received;
};

}  // namespace tacit::lbm
