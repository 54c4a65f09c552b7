#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// Finds the pressures at which the openings start, and makes their mean the datum's level unless a face gives that.
///
/// A Windkessel starts from `initial.pressure` if the case has one. Otherwise it starts where the mean drive would
/// leave it, since filling its capacitance from 0 would take many beats.
void start_openings(FlowCase& flow, const Geometry& geometry);

}  // namespace tacit::lbm
