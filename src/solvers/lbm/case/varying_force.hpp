// The components of fluid.acceleration that are formulas. Places are in cells of the coarsest level, and all else is in
// the case's units.
#pragma once

#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {

/// Keeps the formulas in the case, and returns the other components.
Point read_acceleration(const Setting& vector, FlowCase& flow);

/// Where a component is largest, among the sample's points. Refuses a formula that has no value at the start.
Point strongest_place(CaseFormula& component, const Units& units, const Sample& sample, double horizon);

/// ∫ F·dl along a straight line, at the start.
double work_along(std::array<CaseFormula, 3>& force, const Units& units, Point from, Point to);

/// Whether a pressure alone can bear the force at the start, since it does no work round any loop.
bool has_potential(const FlowCase& flow, const Sample& sample);

}  // namespace tacit::lbm
