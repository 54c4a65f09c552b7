// A collision is called with a cell's populations, and put(I, value) to take the results.
#pragma once

#include "solvers/lbm/physics/cumulant.hpp"
#include "solvers/lbm/physics/trt.hpp"

namespace tacit::lbm {

/// Returns visit(the collision that these rates ask for).
template <int Q, class V, class Real, class Visit>
auto with_collision(const Relaxation& rates, Visit visit) {
  if constexpr (Q != 19) {
    if (rates.collision == Collision::cumulant) return visit(Cumulant<Q, V, Real>(rates));
  }
  if (rates.subgrid != SubgridModel::none || rates.rate_table != nullptr) return visit(VaryingTrt<Q, V, Real>(rates));
  if (rates.acceleration != Point{}) return visit(UniformTrt<Q, V, Real, true>(rates));
  return visit(UniformTrt<Q, V, Real, false>(rates));
}

}  // namespace tacit::lbm
