#pragma once

#include <vector>

#include "run/solver.hpp"

namespace tacit {

/// Every solver of the program.
std::vector<SolverKind> solvers();

}  // namespace tacit
