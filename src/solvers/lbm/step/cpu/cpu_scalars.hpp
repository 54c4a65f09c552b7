#pragma once

#include "solvers/lbm/physics/buoyancy.hpp"
#include "solvers/lbm/step/cpu/cpu_rows.hpp"

namespace tacit::lbm {

/// After the rows' collision, while they are in the cache.
template <class Stored>
void lift_rows(const Layout& layout, int q, Populations<Stored> g, const Rows& rows,
               const BuoyantForce<Arithmetic<Stored>>& force);

}  // namespace tacit::lbm
