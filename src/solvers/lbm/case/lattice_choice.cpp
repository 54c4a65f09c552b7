#include "solvers/lbm/case/lattice_choice.hpp"

#include "solvers/lbm/case/buoyancy.hpp"

namespace tacit::lbm {
namespace {

constexpr double usual_velocity = 0.05;
constexpr double top_velocity = 0.1;
/// A body that travels carries its field of pressure through the lattice, which then is compressed. At the usual
/// velocity that adds over 1 % to its drag. At 0.025 every sample would find it at the same place among the cells.
constexpr double travel_velocity = 0.024;
constexpr double widest_density_range = 0.05;

/// TRT's steady flow is the same at any τ, but pressure seeps ever more slowly as τ grows. This is the τ − ½ at which
/// that takes a small part of the run, even through the pores between bodies.
double excess_for_long_run(const FlowCase& flow, double end) {
  const double slenderness = flow.longest_side() / flow.reference_length;
  const double seepage = (flow.bodies.empty() ? 40 : 1000) * slenderness * slenderness;  // steps per unit of viscosity
  const double cell_times = end * flow.viscosity / (flow.units.length * flow.units.length);
  constexpr double highest = 10;
  return std::min(3 * std::sqrt(cell_times / (20 * seepage)), highest);
}

/// The largest τ − ½ of the finest level.
double largest_excess(const FlowCase& flow, std::optional<double> end) {
  // Walls lie where they should if the even and odd moments' excesses multiply to 3/16.
  if (flow.relaxation.collision == Collision::cumulant) return 3.0 / 8;
  if (flow.relaxation.collision == Collision::srt) return std::sqrt(3.0) / 4;
  // The mean free path stays small beside the reference length, so that changes in time are right too.
  const double cells = std::ldexp(flow.reference_length / flow.units.length, flow.finest_level());
  const double accurate = std::clamp(cells / 32, 0.5, 1.5);
  const bool only_ends_steady = end && !flow.steady_distance && flow.scales.constant_from == 0 &&
                                flow.refinements.empty() && flow.openings.empty() && !flow.thinning &&
                                !flow.has_moving_bodies() && !flow.scalars;
  return only_ends_steady ? std::max(accurate, excess_for_long_run(flow, *end)) : accurate;
}

/// The lattice velocity that τ allows. In a short run it is less, so that the start's sound leaves by the open faces.
double viscous_limit(const FlowCase& flow, std::optional<double> end) {
  const double excess = std::ldexp(largest_excess(flow, end), -flow.finest_level());
  const double limit =
      excess * flow.reference_velocity * flow.units.length / (3 * limiting_viscosity(flow, flow.reference_velocity));
  const bool has_open_face = std::ranges::any_of(flow.faces, [](const Face& face) { return is_open(face.kind); });
  if (!end || !(has_open_face || flow.level_floats())) return limit;
  constexpr double crossings = 60;
  const double for_sound = *end * flow.reference_velocity * sound_speed / (crossings * flow.longest_side());
  return std::clamp(for_sound, limit / 4, limit);
}

/// The scalars then need no more steps than the flow.
double diffusive_limit(const FlowCase& flow) {
  double fastest = 0;
  for (const Scalar& scalar : scalars_of(flow)) fastest = std::max(fastest, scalar.diffusivity);
  constexpr double diffusion_number = 0.8;
  return std::ldexp(diffusion_number, -flow.finest_level()) * flow.reference_velocity * flow.units.length /
         (2 * flow.dimensions() * fastest);
}

/// Eight rungs to the octave, so that neither round-off nor a small change to a case moves the step.
double round_down(double velocity) {
  return usual_velocity * std::exp2(std::floor(8 * std::log2(velocity / usual_velocity) + 1e-6) / 8);
}

}  // namespace

Collision choose_collision(double cell_reynolds) {
  constexpr double highest_for_trt = 6.0001;
  return cell_reynolds <= highest_for_trt ? Collision::trt : Collision::cumulant;
}

// Where a fluid is much thicker than that, it is hardly sheared, and the lattice errs only by the strain of an elastic
// solid of modulus ρ c². But SRT's error goes with τ² times the profile's curvature, and so with τ even there.
double limiting_viscosity(const FlowCase& flow, double speed) {
  const double typical = flow.viscosity_at(speed / flow.reference_length);
  const bool core_counts = flow.thinning && flow.relaxation.collision == Collision::srt;
  return core_counts ? std::sqrt(typical * flow.viscosity_at(0)) : typical;
}

StepChoice nearly_incompressible_step(const FlowCase& flow) {
  const FlowScales& scales = flow.scales;
  const double speed = flow.reference_velocity;
  const std::array<StepChoice, 4> limits{
      {{std::min(usual_velocity, top_velocity * speed / scales.top_speed), "the Mach number"},
       {travel_velocity * speed / scales.travel_speed, "the Mach number of a body that travels"},
       {speed * std::sqrt(widest_density_range * flow.units.density / (3 * scales.pressure_range)),
        "the range of pressure"},
       {speed * longest_sound_delay * sound_speed / (scales.frequency * flow.longest_side()),
        "the time that sound needs beside the faces' period"}}};
  return std::ranges::min(limits, {}, &StepChoice::lattice_velocity);
}

StepChoice choose_step(const FlowCase& flow, std::optional<double> end) {
  std::vector<StepChoice> limits{nearly_incompressible_step(flow), {diffusive_limit(flow), "diffusion"}};
  if (temperature_of(flow) == nullptr || may_move(flow))
    limits.push_back({viscous_limit(flow, end), "the relaxation time"});
  StepChoice choice = std::ranges::min(limits, {}, &StepChoice::lattice_velocity);
  choice.lattice_velocity = round_down(choice.lattice_velocity);
  return choice;
}

}  // namespace tacit::lbm
