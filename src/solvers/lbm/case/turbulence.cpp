#include "solvers/lbm/case/turbulence.hpp"

#include "solvers/lbm/physics/subgrid.hpp"
#include "solvers/lbm/physics/wall_law.hpp"

namespace tacit::lbm {

void read_turbulence_model(const Setting& lattice, FlowCase& flow) {
  if (lattice["wall_model"].choice<bool>({{"auto", true}, {"none", false}}, true)) {
    // Even where the top speed is lost within one cell, the first cell of a finer level lies in the viscous sublayer.
    while (flow.modelled_levels <= flow.finest_level() &&
           modelled_share(flow.cell_reynolds(flow.modelled_levels), 1.0) > 0)
      ++flow.modelled_levels;
  }
  Relaxation& relaxation = flow.relaxation;
  if (const Setting given = lattice["smagorinsky"]) {
    relaxation.subgrid_constant = given.not_negative();
    if (relaxation.subgrid_constant > 1) given.refuse("is far too large; 0.1 to 0.17 is usual");
    if (relaxation.subgrid_constant > 0) relaxation.subgrid = SubgridModel::smagorinsky;
  } else if (flow.models_walls_on(flow.finest_level()) && flow.dimensions() == 3 && !flow.thinning) {
    relaxation.subgrid = SubgridModel::qr;
    relaxation.subgrid_constant = qr_constant;
  }
}

}  // namespace tacit::lbm
