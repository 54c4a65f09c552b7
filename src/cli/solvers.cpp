#include "cli/solvers.hpp"

#include "flux_tube/plan.hpp"
#include "global/plan.hpp"
#include "lbm/plan.hpp"

namespace tacit {

std::vector<SolverKind> solvers() { return {lbm::solver_kind(), flux_tube::solver_kind(), global::solver_kind()}; }

}  // namespace tacit
