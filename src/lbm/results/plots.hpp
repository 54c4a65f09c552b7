#pragma once

#include "lbm/case/flow_case.hpp"
#include "run/solver.hpp"

namespace tacit::lbm {

/// What the report shows of a flow. docs/report.md describes the entries.
Json list_plots(const FlowCase& flow);

}  // namespace tacit::lbm
