#include "cli/solvers.hpp"

#include "lbm/plan.hpp"

namespace tacit {

std::vector<SolverKind> solvers() { return {lbm::solver_kind()}; }

}  // namespace tacit
