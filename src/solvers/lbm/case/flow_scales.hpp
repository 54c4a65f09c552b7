// How fast, how hard and how unsteadily a case drives its fluid, as far as that can be told before the run.
#pragma once

#include <functional>
#include <optional>

#include "geometry/bodies/geometry.hpp"

namespace tacit::lbm {

struct FlowCase;

/// In the case's units.
struct FlowScales {
  double top_drive_speed = 0;          ///< Of the faces and the bodies.
  double top_speed = 0;                ///< Of those, any jet, the start and the reference.
  double travel_speed = 0;             ///< The highest of the bodies' centres.
  double pressure_range = 0;           ///< Without the datum.
  double frequency = 0;                ///< Angular, of faces that pulse; 0 if none does.
  double constant_from = 0;            ///< When the faces stop changing; infinite if they never do.
  bool has_inlet = false;              ///< A face whose velocity moves fluid in or out.
  bool is_natural_convection = false;  ///< Buoyancy alone drives the flow.
  bool is_pushed = false;              ///< By a force, or by the pressures of open faces.
};

/// What drives the flow at one place, as a function of time.
using Signal = std::function<double(double)>;

/// Infinite if it never stops changing. `passage` is a typical time.
double time_of_last_change(const Signal& signal, double passage);

/// The case needs its datum, but no time step. `end` is absent if the run counts steps.
FlowScales estimate_scales(FlowCase flow, const bodies::Geometry& geometry, std::optional<double> end);

}  // namespace tacit::lbm
