#include "flux_tube/pacing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tacit::flux_tube {
namespace {

constexpr double stencil_gain = 1.372;  // the largest wave number that the centred difference sees, times the spacing

/// Of the shear Alfvén wave, which at low beta and k⊥ is faster than any electron, over its k∥.
double wave_speed(const PhaseSpace& space, Index iz, Index j, Index i) {
  const TubeCase& tube = space.tube;
  const double k_squared = space.k_perp_squared(iz, j, i);
  if (k_squared == 0) return 0;
  double inertia = 0;
  for (const Species& one : tube.species) inertia += one.charge * one.charge * one.density / one.mass;
  return std::sqrt(inertia * k_squared /
                   ((k_squared + tube.beta * inertia) * (space.polarisation(iz, j, i) + tube.adiabatic_response)));
}

Rates rates_at(const PhaseSpace& space, const Species& species, Index iz, Index j, Index i, double wave) {
  const TubeCase& tube = space.tube;
  const LinePoint& at = space.line[iz];
  const double v_max = tube.resolution.v_max;
  const double mu_max = space.mu(space.nmu - 1);
  const double u = species.thermal_speed();
  const double bend = at.curvature_x * space.kx(j, i) + at.curvature_y * space.ky(j);
  const double pressure = space.ky(j) * tube.geometry.pressure_gradient / (at.field * at.field);
  const double drift = species.temperature / std::abs(species.charge) *
                       (v_max * v_max * std::abs(bend + pressure) + mu_max * at.field * std::abs(bend));
  const double streaming = u * (v_max / space.dz + mu_max * std::abs(space.field_slope[iz]) / space.dv);
  const double wave_rate = std::sqrt(wave * wave + 3 * u * u) / space.dz;
  const Dissipation& eta = tube.dissipation;
  const double upwinding = eta.upwind ? 1.067 * u * at.parallel_gradient * v_max / space.dz : 0;
  const double collisions =
      space.larmor(species, iz, j, i) + 16 / (3 * space.dv * space.dv) + 32 / (3 * at.field * space.dw * space.dw);
  return {drift + (eta.upwind ? 1.586 : stencil_gain) * at.parallel_gradient * std::max(streaming, wave_rate),
          16 * (eta.parallel + eta.velocity) + 2 * eta.perpendicular + upwinding +
              species.collision_frequency * collisions};
}

Rates larger(Rates a, Rates b) { return {std::max(a.oscillation, b.oscillation), std::max(a.damping, b.damping)}; }

Rates rates_of_ky(const PhaseSpace& space, Index j) {
  Rates rates{};
  const Index stride = 1 + space.nz * space.nky / 200'000;  // the rates are smooth along z
  for (Index iz = 0; iz < space.nz; iz += stride) {
    // Drifts and damping are fastest at the ends of a row of kx, and the wave where k⊥ is least.
    const LinePoint& at = space.line[iz];
    const Index middle = space.nkx / 2;
    const Index untwisted =
        space.tube.box ? middle - std::llround(space.ky(j) * at.gxy / at.gxx / space.tube.box->kx_min) : 0;
    for (const Index i :
         {Index{0}, space.nkx - 1, std::clamp<Index>(j == 0 ? middle + 1 : untwisted, 0, space.nkx - 1)}) {
      const double wave = wave_speed(space, iz, j, i);
      for (const Species& one : space.tube.species) rates = larger(rates, rates_at(space, one, iz, j, i, wave));
    }
  }
  return rates;
}

/// The least of 1, 2, 5, 10, … and their like that is not below this.
double round_number_above(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  for (const double digit : {1, 2, 5}) {
    if (digit * decade >= value) return digit * decade;
  }
  return 10 * decade;
}

/// Each ky takes a whole number of steps between meetings, and the history's rows fall on meetings. Their interval
/// does not derive from time.end, so that a run which is carried on keeps its steps.
void pace_linear_modes(Pacing& pacing, const std::vector<Rates>& rates, const CaseFile& file) {
  double longest = 0;
  for (const Rates& one : rates) longest = std::max(longest, one.safe_step());
  const double history = file["output"]["history_every"].not_negative(0);
  const double natural = round_number_above(4 * longest);
  const double meeting = history > 0 ? history / std::max(1.0, std::floor(history / natural)) : natural;
  const auto steps_for = [&](const Rates& one) { return static_cast<Index>(std::ceil(meeting / one.safe_step())); };
  const Index most = steps_for(pacing.linear_rates);
  for (std::size_t j = 0; j < rates.size(); ++j) pacing.paces[j] = {steps_for(rates[j]), most};
  pacing.step = meeting / static_cast<double>(most);
  pacing.timetable = read_timetable(file, pacing.step);
  double& between_rows = pacing.timetable.history.steps;
  if (!pacing.timetable.history_setting)
    between_rows = static_cast<double>(most) * std::max(1.0, std::round(between_rows / static_cast<double>(most)));
}

}  // namespace

Pacing plan_steps(const PhaseSpace& space, const CaseFile& file) {
  Pacing pacing{.paces = std::vector<Pace>(space.nky)};
  std::vector<Rates> rates;
  for (Index j = 0; j < space.nky; ++j)
    pacing.linear_rates = larger(pacing.linear_rates, rates.emplace_back(rates_of_ky(space, j)));
  pacing.step = pacing.linear_rates.safe_step();
  if (!(pacing.step > 1e-9))
    file["species"].refuse(
        "and the grid leave no stable step above 1e-9; check the masses, collision frequencies and wave numbers");

  if (const Setting given = file["time"]["step"]) {
    if (given.positive() > pacing.linear_rates.longest_step()) {
      given.refuse(fmt::format(
          "is above the longest stable step, {:.3g}; give {:.3g} or less, or remove it to have the step chosen",
          pacing.linear_rates.longest_step(), pacing.step));
    }
    pacing.step = given.positive();
    pacing.timetable = read_timetable(file, pacing.step);
  } else if (space.tube.box) {
    pacing.timetable = read_adaptive_timetable(file, pacing.step);
  } else {
    pace_linear_modes(pacing, rates, file);
  }
  return pacing;
}

}  // namespace tacit::flux_tube
