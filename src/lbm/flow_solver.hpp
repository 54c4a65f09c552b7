#pragma once

#include <memory>

#include "forest/forest.hpp"
#include "lbm/case/flow_case.hpp"
#include "lbm/results/schedule.hpp"
#include "run/solver.hpp"

namespace tacit::lbm {

std::unique_ptr<Solver> make_flow_solver(FlowCase flow, std::shared_ptr<const Forest> forest, const Schedule& schedule,
                                         Hardware& hardware);

}  // namespace tacit::lbm
