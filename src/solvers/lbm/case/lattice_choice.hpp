// The collision and the time step of a case that leaves them out.
#pragma once

#include <optional>
#include <string>

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// The radians by which a pulse may advance while sound crosses the box. A closed duct then errs by 1 %.
inline constexpr double longest_sound_delay = 0.17;

/// TRT where it is stable, since its walls are the more exact.
Collision choose_collision(double cell_reynolds);

/// The one whose relaxation time must stay short, in a flow of this speed.
double limiting_viscosity(const FlowCase& flow, double speed);

struct StepChoice {
  double lattice_velocity;
  std::string reason;  ///< "the Mach number"
};

/// The largest at which compressibility is small, which does not depend on the cell size.
StepChoice nearly_incompressible_step(const FlowCase& flow);

/// The largest step that is right. The case needs its scales, its collision and its refinements.
StepChoice choose_step(const FlowCase& flow, std::optional<double> end);

}  // namespace tacit::lbm
