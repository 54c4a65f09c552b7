#include "solvers/lbm/results/accuracy.hpp"

#include <fmt/format.h>

#include <numbers>

#include "solvers/lbm/case/buoyancy.hpp"
#include "solvers/lbm/case/lattice_choice.hpp"
#include "solvers/lbm/case/turbulence.hpp"
#include "solvers/lbm/physics/wall_layer.hpp"
#include "solvers/lbm/results/throat.hpp"

namespace tacit::lbm {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double finest_cell(const FlowCase& flow) { return std::ldexp(flow.units.length, -flow.finest_level()); }

Check resolution(std::string name, double cells, double limit, const char* what) {
  return Check::at_least(std::move(name), cells, limit,
                         fmt::format("Make the cells {:.2g} times finer {}, with domain.cell_size or [[refine]].",
                                     std::ceil(10 * limit / cells) / 10, what));
}

/// Whether the wall model is meant for the layer on a wall with cells of this size. A duct needs room for eddies. On
/// an obstacle, a layer stays laminar up to a much higher Reynolds number.
bool has_modelled_layer(const FlowCase& flow, double cell_size, bool is_duct) {
  constexpr double transition = 5e5;
  const auto level = static_cast<int>(std::round(std::log2(flow.units.length / cell_size)));
  return flow.models_walls_on(level) &&
         (is_duct ? flow.reynolds() > turbulent_duct_reynolds && has_room_for_eddies(flow)
                  : flow.reynolds() > transition);
}

/// At the end of a flat plate as long as the reference length, a turbulent layer is 0.37 L/Re^⅕ thick.
double cells_across_turbulent_layer(const FlowCase& flow, std::span<const WettedSurface> surfaces) {
  double cells = infinity;
  for (std::size_t n = 0; n < surfaces.size(); ++n) {
    if (flow.bodies[n].is_fixed && !flow.bodies[n].holds_fluid &&
        has_modelled_layer(flow, surfaces[n].cell_size, false))
      cells = std::min(cells, 0.37 * flow.reference_length / std::pow(flow.reynolds(), 0.2) / surfaces[n].cell_size);
  }
  return cells;
}

/// A laminar layer is 1.2 L/√Re thick at the nose of an obstacle (Hiemenz), and twice that a quarter of L along a
/// wall (Blasius). A pulse reaches 2 √(2ν/ω) into the fluid (Stokes). The reference velocity may be far below the
/// drive's, whose peak is up to 2.5 times its mean.
double cells_across_layer(const FlowCase& flow, std::span<const WettedSurface> surfaces, double top_speed) {
  const double speed =
      std::min(std::max(flow.reference_velocity, flow.scales.top_drive_speed / 2.5), top_speed * flow.units.velocity());
  // A fluid that thins has the viscosity of the layer's own shear. Each pass at least halves the error.
  double viscosity = flow.viscosity;
  const auto thickness = [&] { return std::sqrt(viscosity * flow.reference_length / speed); };
  for (int pass = 0; pass < 10 && speed > 0; ++pass) viscosity = flow.viscosity_at(speed / thickness());
  const double layer = thickness();
  const double pulse = 2 * std::sqrt(2 * viscosity / flow.scales.frequency);
  const bool has_walls = surfaces.empty() && std::ranges::any_of(flow.faces, is_wall, &Face::kind);
  double cells = has_walls && !has_modelled_layer(flow, finest_cell(flow), true)
                     ? std::min(2.5 * layer, pulse) / finest_cell(flow)
                     : infinity;
  for (std::size_t n = 0; n < surfaces.size(); ++n) {
    if (!flow.bodies[n].is_fixed) continue;  // see check_moving_bodies()
    const bool is_duct = flow.bodies[n].holds_fluid;
    if (!has_modelled_layer(flow, surfaces[n].cell_size, is_duct))
      cells = std::min(cells, std::min((is_duct ? 2.5 : 1.2) * layer, pulse) / surfaces[n].cell_size);
  }
  return cells;
}

/// The least of the gaps between walls of the box, the openings, the hydraulic diameter, and the throat.
double cells_across_pore(const Level& level, std::span<const WettedSurface> surfaces, const FlowStatistics& found) {
  const FlowCase& flow = level.flow;
  double cells = found.cells_across_opening;
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    if (flow.faces[face_number(axis, false)].kind == FaceKind::wall ||
        flow.faces[face_number(axis, true)].kind == FaceKind::wall)
      cells = std::min(cells, (flow.units.max[axis] - flow.units.min[axis]) / finest_cell(flow));
  }
  if (surfaces.empty()) return cells;
  double area = 0;
  double area_times_cell = 0;
  for (const WettedSurface& surface : surfaces) {
    area += surface.area;
    area_times_cell += surface.area * surface.cell_size;
  }
  const double diameter = 2 * (flow.dimensions() - 1) * found.fluid_volume * flow.units.volume() / area;
  const double throat =
      found.rms_speed > 0 ? narrowest_throat(level, found.fastest_place) * flow.units.length : infinity;
  return std::min(cells, std::min(diameter, throat) * area / area_times_cell);
}

/// A body is as wide as a ball or disc with its area, or, if it is round, as it is.
double cells_across_body(const FlowCase& flow, std::span<const WettedSurface> surfaces) {
  double cells = infinity;
  for (std::size_t n = 0; n < surfaces.size(); ++n) {
    const auto* round = std::get_if<Round>(&flow.bodies[n].shape);
    const double width = round != nullptr
                             ? 2 * round->radius * flow.units.length
                             : std::pow(surfaces[n].area / std::numbers::pi, 1.0 / (flow.dimensions() - 1));
    if (surfaces[n].area > 0) cells = std::min(cells, width / surfaces[n].cell_size);
  }
  return cells;
}

void check_time_step(const FlowCase& flow, const FlowStatistics& found, std::vector<Check>& checks) {
  const char* shorten = "Remove lattice.velocity, so that the time step is chosen, or lower it.";
  checks.push_back(Check::at_most(
      "mach_number", found.top_speed / sound_speed, 0.3,
      fmt::format(
          "The flow reaches a speed of {:.3g}, at which the lattice is compressible. {}",
          found.top_speed * flow.units.velocity(),
          flow.lattice_velocity > 0.05 ? shorten : "Raise reference.velocity, or set lattice.velocity lower.")));
  if (flow.scales.frequency > 0) {
    checks.push_back(Check::at_most("sound_delay",
                                    flow.scales.frequency * flow.longest_side() / (sound_speed * flow.units.velocity()),
                                    2 * longest_sound_delay, shorten));
  }
  // With TRT a steady flow is right at any relaxation time.
  if (flow.relaxation.collision != Collision::trt || flow.scales.frequency > 0) {
    const double speed = std::min(flow.reference_velocity, found.top_speed * flow.units.velocity());
    const double excess = (flow.relaxation.time - 0.5) * (limiting_viscosity(flow, speed) / flow.viscosity);
    const bool is_thicker = flow.thinning && speed < flow.reference_velocity / 2;
    checks.push_back(
        Check::at_most("relaxation_time", 0.5 + std::ldexp(excess, flow.finest_level()),
                       flow.relaxation.collision == Collision::trt ? 3 : 1.5,
                       is_thicker ? "The fluid is slower than reference.velocity, and so thicker than the time step "
                                    "allows for. Lower reference.velocity, or lattice.velocity if it is given."
                                  : shorten));
  }
}

}  // namespace

std::vector<Check> check_accuracy(const Hierarchy& hierarchy, std::span<const WettedSurface> surfaces,
                                  const FlowStatistics& found) {
  const Level& level = hierarchy.local_levels().front().level;
  const FlowCase& flow = level.flow;
  std::vector<Check> checks;
  if (temperature_of(flow) != nullptr && !may_move(flow)) return checks;
  check_time_step(flow, found, checks);

  const double speed = std::max(found.rms_speed, 1e-3 * flow.lattice_velocity);
  const double flux = speed * found.fluid_volume * flow.units.length / flow.longest_side();
  checks.push_back(Check::at_most(
      "mass_balance", std::abs(found.lost_mass) / flux, 0.02,
      flow.has_outlet() ? "What flows in does not all flow out. Raise time.end if the flow is still starting; "
                          "otherwise lower domain.cell_size, and see that every inlet leads to an outlet."
                        : "The walls leak on so coarse a grid; lower domain.cell_size."));
  if (const double cells = cells_across_layer(flow, surfaces, found.top_speed); cells < infinity)
    checks.push_back(resolution("cells_across_boundary_layer", cells, 1.5, "at the walls"));
  if (const double cells = cells_across_turbulent_layer(flow, surfaces); cells < infinity)
    checks.push_back(resolution("cells_across_turbulent_layer", cells, wall_layer_depth, "at the bodies"));
  // A pipe's resistance goes with the fourth power of its width, and its few cells do not average out as a bed's do.
  const bool has_pipe = flow.dimensions() == 3 && std::ranges::any_of(flow.bodies, &Body::holds_fluid);
  // Eddies need as much room between two wall layers as those take.
  const double least_pore = has_modelled_layer(flow, finest_cell(flow), true) ? 4 * wall_layer_depth
                            : has_pipe                                        ? 12
                                                                              : 8;
  if (const double cells = cells_across_pore(level, surfaces, found); cells < infinity)
    checks.push_back(resolution("cells_across_pore", cells, least_pore, "in the narrowest passage"));
  if (const double cells = cells_across_body(flow, surfaces); cells < infinity)
    checks.push_back(resolution("cells_across_body", cells, 8, "at the smallest body"));

  if (flow.steady_distance) {
    checks.push_back(Check::at_most("distance_from_steady", found.distance_from_steady, *flow.steady_distance,
                                    "The run ended before it met time.steady. Raise time.end or time.steps and resume; "
                                    "if the flow oscillates, remove time.steady and use the means."));
  } else if (found.drift_of_means) {
    checks.push_back(Check::at_most(
        "drift_of_means", *found.drift_of_means, 0.02,
        std::string("The means have not settled. Raise time.end and output.average_from, and resume.") +
            (flow.scales.frequency > 0
                 ? " The halves of their window are compared, so it must span an even number of the drive's periods."
                 : "")));
  }
  return checks;
}

}  // namespace tacit::lbm
