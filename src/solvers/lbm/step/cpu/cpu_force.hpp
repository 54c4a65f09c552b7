#pragma once

#include "solvers/lbm/physics/cell_force.hpp"
#include "solvers/lbm/step/cpu/cpu_rows.hpp"

namespace tacit::lbm {

/// After the rows' collision, while they are in the cache. `factors` are the drive table's.
template <class Stored>
void push_rows(const Layout& layout, int q, Populations<Stored> g, const Rows& rows,
               const CellForce<Arithmetic<Stored>>& force, const double* factors);

}  // namespace tacit::lbm
