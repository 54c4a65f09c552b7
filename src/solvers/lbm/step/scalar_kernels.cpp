#include "engine/kernel/launchers.hpp"
// The launchers come first.
#include "solvers/lbm/physics/advection.hpp"
#include "solvers/lbm/physics/conduction.hpp"
#include "solvers/lbm/physics/scalar_coupling.hpp"
#include "solvers/lbm/physics/scalar_sums.hpp"
#include "solvers/lbm/step/scalar_kernels.hpp"

namespace tacit {

#define TACIT_OVER_RUNS(...) template struct Launcher<lbm::OverRuns<lbm::__VA_ARGS__>>
TACIT_RULES_OVER_RUNS(TACIT_OVER_RUNS);

template struct Launcher<lbm::AddWallEddies>;
template struct Launcher<lbm::CrossSeams>;
template struct Launcher<lbm::CrossBoundaries>;
template struct Launcher<lbm::MeasureLinks>;
template struct Launcher<lbm::LoadSolids>;
template struct Launcher<lbm::ConductionStage>;
template struct Launcher<lbm::FindExtremes>;
template struct Launcher<lbm::AddUpRuns>;
template struct Launcher<lbm::CopyGhosts>;

}  // namespace tacit
