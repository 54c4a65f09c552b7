#include "solvers/lbm/results/divergence.hpp"

#include <fmt/format.h>

namespace tacit::lbm {

std::string diagnose_divergence(const FlowCase& flow, double last_speed, bool has_grown) {
  const Units& units = flow.units;
  const Relaxation& rates = flow.relaxation;
  const bool step_is_given = flow.step_set_by == "lattice.velocity";
  const char* shorter_step = step_is_given ? "remove lattice.velocity, so that the time step is chosen, or lower it"
                                           : "raise reference.velocity";

  const double density_range = 3 * flow.scales.pressure_range / units.pressure();
  if (density_range > 0.5) {
    return fmt::format(
        "The pressure is expected to vary by {:.3g}, which at this time step is {:.3g} times the "
        "lattice's density; {}",
        flow.scales.pressure_range, density_range, shorter_step);
  }
  if (rates.time > 5)
    return fmt::format("The relaxation time is {:.3g}, which is too long; {}", rates.time, shorter_step);
  if (step_is_given && flow.lattice_velocity * flow.scales.top_speed > 0.15 * flow.reference_velocity)
    return fmt::format("The time step is so long that the flow nears the lattice's speed of sound; {}", shorter_step);
  const bool has_grown_too_fast = has_grown && last_speed > 0.2;
  if (has_grown_too_fast || norm(rates.acceleration) > 1e-3) {
    return fmt::format(
        "The flow is much faster than reference.velocity, which is {:.3g}; raise that to the speed that "
        "you expect, {:.2g} at least{}{}",
        flow.reference_velocity, std::max(last_speed, 0.3) * units.velocity(),
        step_is_given ? ", and remove lattice.velocity" : "",
        flow.scales.is_pushed ? ", or check the units of the pressures and of fluid.acceleration" : "");
  }
  if (rates.time > 0.6 && flow.scales.is_pushed) {
    return fmt::format(
        "The pressures or the force drive the flow faster than reference.velocity, which is {:.3g}; "
        "raise that to the speed that you expect, or check their units",
        flow.reference_velocity);
  }
  const double driven_speed = std::sqrt(2 * flow.scales.pressure_range / units.density);
  const bool is_creeping = flow.reference_velocity * flow.reference_length < 10 * flow.viscosity;
  if (flow.scales.is_pushed && !is_creeping && driven_speed > 10 * flow.scales.top_speed) {
    return fmt::format(
        "The pressures differ by {:.6g}, which could drive the flow at {:.2g}; check them, since one that is left out "
        "is 0, or raise reference.velocity to the speed that you expect",
        flow.scales.pressure_range, driven_speed);
  }
  const char* remedy = rates.collision != Collision::cumulant       ? R"(set lattice.collision = "cumulant")"
                       : rates.subgrid != SubgridModel::smagorinsky ? "set lattice.smagorinsky = 0.1"
                                                                    : "lower lattice.velocity";
  return fmt::format(
      "The cells are too coarse for this viscosity, with a cell Reynolds number of {:.3g} and a "
      "relaxation time of {:.6g}; start afresh, and lower domain.cell_size or {}",
      flow.cell_reynolds(), rates.time, remedy);
}

}  // namespace tacit::lbm
