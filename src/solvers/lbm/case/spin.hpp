// Bodies that spin in their own place. They are round about their axis, so the cells that they cover stay the same.
#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// About a unit vector through its pivot.
bool is_round_about(const Body& body, Point axis);

/// The highest speed on the body's surface, in the case's units.
double rim_speed(const Body& body, const Units& units);

}  // namespace tacit::lbm
