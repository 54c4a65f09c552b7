// What moving bodies add to the reading of a case, in the order of these functions. Each throws an InputError.
#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// Of a body that has its shape and pivot. One that only spins in its own place gets a `spin`, and no `motion`.
void read_motion(Body& body, const FlowCase& flow);

struct ReferenceScales {
  std::optional<double> velocity;
  std::optional<double> length;
};

/// The top speed and the diameter of the fastest body. A path of formulas has no top speed without an end.
ReferenceScales reference_of_motion(const Setting& reference, FlowCase& flow, std::optional<double> end);

/// Finds the bodies' speeds, once the case has its reference values.
void measure_motion(FlowCase& flow, std::optional<double> end);

/// Finds what they sweep, once it has its timetable.
void trace_motion(const CaseFile& file, FlowCase& flow);

/// The key to blame for it.
Setting key_of_motion(const Body& body);

/// For the state keys: another path would make the body jump on a resume.
std::string describe_path(const Body& body);

/// Likewise, since a longer run may refine more. It is empty for a fixed body.
std::string describe_sweep(const Body& body, const Units& units);

/// For `tacit check`.
std::string describe_motion(const Body& body, const FlowCase& flow);

}  // namespace tacit::lbm
