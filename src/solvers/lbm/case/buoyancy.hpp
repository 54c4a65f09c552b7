// What a temperature means for the flow: the fluid's weight, the speed to expect, and the reference values.
#pragma once

#include "solvers/lbm/case/scalars.hpp"

namespace tacit::lbm {

/// For a case with a temperature that leaves them out. The speed is conduction's, until buoyancy is known.
double default_reference_length(const FlowCase& flow);
double conduction_speed(const Setting& fluid, double length);

/// Gives the scalars and the case their buoyancy, if they have any, and returns the acceleration of fluid at the
/// neutral temperature. The case has those scalars, and has its forces read.
Point read_buoyancy(const CaseFile& file, Point gravity, const Geometry& geometry, Scalars& scalars, FlowCase& flow);

/// Adds the weight of a layered fluid to the datum. Outlets at its level of pressure then open into fluid at rest,
/// whatever their height. `weight` is what read_buoyancy() returned.
void surround_with_ambient(Point weight, FlowCase& flow);

/// Takes buoyancy into the case's scales.
void add_scalar_scales(const Setting& reference, FlowCase& flow);

/// The time from which all of a scalar's boundaries are constant.
double last_change_at_boundaries(const Scalar& scalar, const FlowCase& flow);

/// Whether anything can set the fluid in motion.
bool may_move(const FlowCase& flow);

}  // namespace tacit::lbm
