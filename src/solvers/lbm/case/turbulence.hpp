// Where a case models what its cells cannot resolve, and where it asks for turbulence.
#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// The Reynolds numbers below which no flow along a wall stays turbulent, and from which that in a duct always is.
inline constexpr double laminar_reynolds = 2300;
inline constexpr double turbulent_duct_reynolds = 4000;

/// A box that is a few cells deep holds a plane flow.
bool has_room_for_eddies(const FlowCase& flow);

/// Sets the subgrid model, and the levels whose walls are modelled. The case needs its time step.
void read_turbulence_model(const Setting& lattice, FlowCase& flow);

/// Of the start, the faces and the openings. The case needs its turbulence model.
void read_synthetic_turbulence(const Setting& initial, FlowCase& flow);

}  // namespace tacit::lbm
