#pragma once

#include <memory>

#include "forest/forest.hpp"
#include "lbm/flow_case.hpp"
#include "run/solver.hpp"

namespace tacit::lbm {

std::unique_ptr<Solver> make_flow_solver(const FlowCase& flow, const Forest& forest, const Communicator& ranks,
                                         ThreadPool& pool);

}  // namespace tacit::lbm
