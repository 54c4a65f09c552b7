#include "solvers/flux_tube/results/linear_study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>

#include "solvers/flux_tube/case/rotation.hpp"
#include "solvers/flux_tube/results/linear_output.hpp"

namespace tacit::flux_tube {
namespace {

using Number = std::complex<double>;

/// A power of two, which changes no digit.
double factor_to_stay_in_range(double amplitude, bool single_precision) {
  const int widest = single_precision ? 24 : 200;
  return amplitude > 0 && std::abs(std::ilogb(amplitude)) > widest ? std::ldexp(1.0, -std::ilogb(amplitude)) : 1;
}

}  // namespace

// A quarter of the shortest period that a drift wave or a geodesic acoustic mode may have, and a small part of a
// Floquet period.
Index LinearStudy::steps_between_looks(const PhaseSpace& space, double step) {
  const double ky = std::ranges::max(space.tube.linear.ky);
  double diamagnetic = 0;
  for (const Species& one : space.tube.species) {
    const double gradients = 1 + std::abs(one.density_gradient) + std::abs(one.temperature_gradient);
    diamagnetic = std::max(diamagnetic, ky * one.temperature / std::abs(one.charge) * gradients);
  }
  double time = std::numbers::pi / 2 / (diamagnetic + 3 * space.tube.slowest_thermal_speed());
  if (space.tube.is_sheared() && ky > 0) time = std::min(time, floquet_period(space.tube) / 64);
  return std::clamp<Index>(static_cast<Index>(time / step), 1, 1000);
}

std::vector<LinearStudy::Mode> LinearStudy::fresh_modes() const {
  std::vector<Mode> modes(space_.nky);
  for (Index j = 0; j < space_.nky; ++j) {
    if (space_.remap_spacing(j) > 0) modes[j].floquet.emplace(floquet_period(tube_));
  }
  return modes;
}

// A bump of no parity where k⊥ is least; or for a zonal flow, an even density of ions.
void LinearStudy::start() {
  std::vector<double> strains(space_.nky);  // by whole turns, so that a sheared mode starts in the middle one
  for (Index j = 0; j < space_.nky; ++j) {
    const double spacing = space_.remap_spacing(j);
    if (spacing > 0) strains[j] = std::round(space_.kx(j, 0) / spacing) * spacing / space_.ky(j);
  }
  if (tube_.is_sheared()) g_->set_shear_history({strains});
  g_->edit([&](const RowIndex& row, std::span<Number> values) {
    const double ky = space_.ky(row.ky);
    const double twist = tube_.geometry.twist * ky;
    const double kx = space_.kx(row.ky, 0) - ky * strains[row.ky];
    const double centre = twist == 0 ? 0 : std::clamp(-kx / twist, space_.z(0), space_.z(space_.nz));
    const double z = space_.z(row.z) - centre;
    const bool carries_zonal_flow = tube_.species[row.s].charge > 0 || tube_.adiabatic_response > 0;
    const double share = 1 / static_cast<double>(1 + row.s);  // so that the species' charges do not cancel
    for (Index n = axes_.v.range.begin; n < axes_.v.range.end; ++n) {
      const double shape = ky > 0               ? share * (1 + 0.1 * (z + space_.v(n))) * std::exp(-z * z / 2)
                           : carries_zonal_flow ? 1
                                                : 0;
      values[n - axes_.v.range.begin] =
          tube_.amplitude * shape * space_.maxwellian_mu(row.z, row.mu) * space_.maxwellian_v(n);
    }
  });
  g_->solve_fields();
  const WholeFields potentials = all_potentials();
  for (Index j = 0; j < space_.nky; ++j)
    modes_[j].zonal_scale = space_.ky(j) == 0 ? 1 / mean_potential(potentials, j) : 0;
}

// The slight tilt lets a mode of the other parity take over, if it is the faster on this grid.
// A sheared mode converges at the end of a period, and so goes on from the start of one.
void LinearStudy::start_from_mode(const ModeState& earlier) {
  const ModeState state = earlier.on(tube_.resolution);
  if (modes_[0].floquet) g_->set_shear_history({{space_.kx(0, 0) / space_.ky(0)}});
  g_->edit([&](const RowIndex& row, std::span<Number> values) {
    const double factor = (1 + 0.01 * std::tanh(space_.z(row.z))) * space_.maxwellian_mu(row.z, row.mu);
    const Number* from = &state.values[start_of(row)];
    for (Index n = axes_.v.range.begin; n < axes_.v.range.end; ++n)
      values[n - axes_.v.range.begin] = factor * space_.maxwellian_v(n) * from[n];
  });
  g_->solve_fields();
  steady_growth_times_ = 1;
}

std::vector<Number> LinearStudy::gather_mode(Index j) {
  std::vector<Number> all(tube_.resolution.points() * space_.species_count());
  g_->edit([&](const RowIndex& row, std::span<Number> values) {
    if (row.ky == j) std::ranges::copy(values, &all[start_of(row) + axes_.v.range.begin]);
  });
  world_.sum(std::span(reinterpret_cast<double*>(all.data()), 2 * all.size()));
  return all;
}

LinearStudy::Outcome LinearStudy::outcome_of(Index j, Index step) {
  ModeState state{tube_.resolution, gather_mode(j)};
  for (Index n = 0; n < std::ssize(state.values); ++n) {
    const Index row = n / space_.nv;
    state.values[n] /= space_.maxwellian_mu(row / (space_.species_count() * space_.nmu), row % space_.nmu) *
                       space_.maxwellian_v(n % space_.nv);
  }
  state.fill_in_axis();
  ModeResult result = result_of(j, step);
  if (result.converged) result.grid_scale = grid_scale_shares(state, space_);
  return {result, state};
}

// The first release had other differences, and so other eigenvalues, and each of its modes had a step of its own.
void LinearStudy::resume(Index step, const Json& notes, bool same_physics) {
  last_look_ = notes.at("last_look");
  for (Index j = 0; j < space_.nky; ++j) {
    const Json& stored = notes.at("modes").at(j);
    Mode& mode = modes_[j];
    mode.steps = stored.at("steps");
    mode.zonal_scale = stored.at("zonal_scale");
    mode.zonal_potential = RunningMeans::from_json(stored.at("zonal_potential"));
    mode.decay = stored.value("decay", 1.0);
    mode.zonal_potential.start_at(average_from());
    if (!same_physics) mode.zonal_potential = {};
    if (is_from_first_release(notes)) {
      mode.steps = timing_.subcycles[j].steps_after(std::clamp<Index>(last_look_, 0, step));
    } else if (same_physics) {
      mode.monitor = EigenvalueMonitor::from_json(stored.at("watch"));
      if (mode.floquet) mode.floquet->restore(stored.at("floquet"));
    }
    if (notes.at("average_from") == average_from()) continue;
    mode.monitor.restart_average();
    if (mode.floquet) mode.floquet->restart_average();
  }
  if (!same_physics && last_look_ >= timing_.timetable.first_averaged_step)
    warn(fresh_means_warning(timing_.timetable.time_at(step)));
  steady_growth_times_ = notes.value("steady_growth_times", steady_growth_times_);
  stop_converged_modes();
  resume_shear(notes);
  g_->solve_fields();
  if (!same_physics && tube_.is_sheared()) recentre();
}

Json LinearStudy::notes(Index step) {
  require_finite(step);
  Json modes = Json::array();
  for (const Mode& mode : modes_) {
    modes.push_back({{"watch", mode.monitor.to_json()},
                     {"steps", mode.steps},
                     {"decay", mode.decay},
                     {"zonal_scale", mode.zonal_scale},
                     {"zonal_potential", mode.zonal_potential.to_json()}});
    if (mode.floquet) modes.back()["floquet"] = mode.floquet->to_json();
  }
  return with_shear({{"last_look", last_look_},
                     {"average_from", average_from()},
                     {"steady_growth_times", steady_growth_times_},
                     {"modes", modes}});
}

Index LinearStudy::steps_since_look(Index j, Index step) const {
  const Subcycle& subcycle = timing_.subcycles[j];
  return has_converged(j) ? 0 : subcycle.steps_after(step) - subcycle.steps_after(std::max<Index>(last_look_, 0));
}

double LinearStudy::updates(Index step) const {
  Index steps = 0;
  for (Index j = 0; j < space_.nky; ++j) steps += modes_[j].steps + steps_since_look(j, step);
  return static_cast<double>(steps) * static_cast<double>(points()) / static_cast<double>(space_.nky);
}

Index LinearStudy::next_observation(Index step) const {
  return std::min(round_up(step + 1, steps_between_looks_), timing_.timetable.last_step);
}

// It may converge long before time.end, which under E×B shear takes some periods.
double LinearStudy::share_done(Index step) const {
  const auto steps = static_cast<double>(step);
  const double of_end = steps / (static_cast<double>(timing_.timetable.last_step) + 1);
  return modes_[0].floquet ? std::max(of_end, steps / (steps + 3 * floquet_period(tube_) / timing_.step)) : of_end;
}

bool LinearStudy::observe(Index step) {
  if (step % steps_between_looks_ == 0 && step > last_look_) look(step);
  return std::ranges::all_of(modes_, &Mode::converged);
}

void LinearStudy::look(Index step) {
  require_finite(step);
  const WholeFields potentials = all_potentials();
  std::optional<Diagnostics> diagnostics;
  const bool is_averaged = step >= timing_.timetable.first_averaged_step;
  if (is_averaged || tube_.is_sheared()) diagnostics = diagnose(g_->integrate());
  const ShearHistory shear = tube_.is_sheared() ? g_->shear_history() : ShearHistory{};
  std::vector<double> factors(space_.nky, 1);
  for (Index j = 0; j < space_.nky; ++j) {
    if (has_converged(j)) continue;
    Mode& mode = modes_[j];
    const Index steps = steps_since_look(j, step);
    const double own_step = timing_.step * timing_.subcycles[j].stretch();
    const double elapsed = own_step * static_cast<double>(steps);
    mode.steps += steps;
    const EigenvalueMonitor::Demand demand{space_.ky(j) > 0 ? tube_.linear.tolerance : 0, steady_growth_times_};
    mode.monitor.look(shape_of(potentials, j), elapsed, demand);
    if (mode.floquet) {
      mode.floquet->look({place_in_period(j, shear.strains[j]), own_step * static_cast<double>(mode.steps),
                          diagnostics->entropy_of_ky(j), mode.monitor.latest().imag(), is_averaged},
                         demand);
    } else if (is_averaged) {
      mode.monitor.average(diagnostics->entropy_of_ky(j), elapsed);
    }
    if (is_averaged && space_.ky(j) == 0)
      mode.zonal_potential.add(timing_.timetable.time_at(step), {mean_potential(potentials, j) * mode.zonal_scale});
    factors[j] = factor_to_stay_in_range(std::abs(peak_of(potentials, j)), tube_.single_precision());
  }
  last_look_ = step;
  stop_converged_modes();
  if (std::ranges::count(factors, 1) < space_.nky) rescale(factors);
  if (tube_.is_sheared()) recentre();
}

double LinearStudy::place_in_period(Index j, double strain) const {
  return (space_.ky(j) * strain - space_.kx(j, 0)) / std::copysign(space_.remap_spacing(j), tube_.rotation.shear);
}

// By the twist, (kx, z + 2π) is the same point of the same mode as (kx + 2π S ky, z).
void LinearStudy::recentre() {
  ShearHistory shear = g_->shear_history();
  std::vector<Index> shifted;
  for (Index j = 0; j < space_.nky; ++j) {
    const double periods = modes_[j].floquet ? std::round(place_in_period(j, shear.strains[j])) : 0;
    if (periods == 0) continue;
    const Index turns = std::llround(tube_.rotation.shear * tube_.geometry.twist > 0 ? periods : -periods);
    shift_along_z(j, turns * space_.nz / tube_.resolution.turns);
    shear.strains[j] -= periods * floquet_period(tube_) * tube_.rotation.shear;
    shifted.push_back(j);
  }
  if (shifted.empty()) return;
  g_->set_shear_history(shear);
  g_->solve_fields();
  const WholeFields potentials = all_potentials();
  for (const Index j : shifted) modes_[j].monitor.look(shape_of(potentials, j), 0, {});
}

void LinearStudy::shift_along_z(Index j, Index points) {
  const std::vector<Number> before = gather_mode(j);
  g_->edit([&](RowIndex row, std::span<Number> values) {
    if (row.ky != j) return;
    row.z += points;
    for (Index n = 0; n < std::ssize(values); ++n)
      values[n] = Range{0, space_.nz}.contains(row.z) ? before[start_of(row) + axes_.v.range.begin + n] : 0;
  });
}

void LinearStudy::rescale(const std::vector<double>& factors) {
  g_->edit([&](const RowIndex& row, std::span<Number> values) {
    for (Number& value : values) value *= factors[row.ky];
  });
  g_->solve_fields();
  for (Index j = 0; j < space_.nky; ++j) {
    modes_[j].monitor.rescale(factors[j]);
    if (modes_[j].floquet) modes_[j].floquet->rescale(factors[j]);
    modes_[j].zonal_scale /= factors[j];
    modes_[j].decay = std::min(1.0, modes_[j].decay / factors[j]);
  }
}

void LinearStudy::stop_converged_modes() {
  std::vector<Subcycle> subcycles = timing_.subcycles;
  for (Index j = 0; j < space_.nky; ++j) {
    if (has_converged(j)) subcycles[j].taken = 0;
  }
  g_->set_subcycles(subcycles);
}

std::vector<Number> LinearStudy::shape_of(const WholeFields& potentials, Index j) const {
  std::vector<Number> shape(space_.nz);
  for (Index iz = 0; iz < space_.nz; ++iz) shape[iz] = potentials[j * space_.nz + iz][potential];
  return shape;
}

double LinearStudy::mean_potential(const WholeFields& potentials, Index j) const {
  double mean = 0;
  for (Index iz = 0; iz < space_.nz; ++iz) mean += space_.surface_weight[iz] * potentials[j * space_.nz + iz][0].real();
  return mean;
}

Number LinearStudy::peak_of(const WholeFields& potentials, Index j) const {
  const auto first = potentials.begin() + j * space_.nz;
  return std::max_element(first, first + space_.nz,
                          [](const auto& a, const auto& b) { return std::norm(a[0]) < std::norm(b[0]); })
      ->front();
}

Study::Row LinearStudy::energy_and_fluxes(Index step) {
  require_finite(step);
  std::vector<double> scales;
  scales.reserve(modes_.size());
  for (const Mode& mode : modes_) scales.push_back(mode.decay);
  return shared_history(diagnose(g_->integrate(), scales));
}

void add_eigenvalue(Study::Row& row, Index j, Number sigma) {
  row.emplace_back(fmt::format("modes.{}.growth_rate", j), sigma.real());
  row.emplace_back(fmt::format("modes.{}.frequency", j), sigma.imag());
}

Study::Row LinearStudy::history_row(Index step) {
  Row row = energy_and_fluxes(step);
  if (const auto zonal = std::ranges::find(tube_.linear.ky, 0); zonal != tube_.linear.ky.end())
    row.emplace_back("zonal_potential", zonal_potential(zonal - tube_.linear.ky.begin()));
  for (Index j = 0; j < space_.nky; ++j) add_eigenvalue(row, j, latest(j));
  return row;
}

std::vector<FluxWeights> LinearStudy::weights_of(Index j) const {
  const Diagnostics diagnostics = diagnose(g_->integrate());
  if (space_.ky(j) == 0 || !(diagnostics.potential_by_ky(j) > 0)) return {};
  std::vector<FluxWeights> all(space_.species_count());
  for (Index s = 0; s < space_.species_count(); ++s) {
    for (int field = 0; field < fields_of(tube_); ++field) {
      const auto weight = [&](Measure kind) {
        return diagnostics.of(flux_of(kind, field), s, j) / diagnostics.potential_by_ky(j);
      };
      all[s].particles[field] = weight(particle_fluxes);
      all[s].heat[field] = weight(heat_fluxes);
      all[s].momentum[field] = weight(momentum_fluxes);
    }
  }
  return all;
}

ModeResult LinearStudy::result_of(Index j, Index step) const {
  const Mode& mode = modes_[j];
  const Index steps = mode.steps + steps_since_look(j, step);
  const double own_step = timing_.step * timing_.subcycles[j].stretch();
  ModeResult result{tube_.resolution, mode.floquet ? mode.floquet->eigenvalue() : mode.monitor.eigenvalue(),
                    has_converged(j), own_step * static_cast<double>(steps)};
  result.window = space_.ky(j) == 0 ? mode.zonal_potential.window()
                  : mode.floquet    ? mode.floquet->window()
                                    : mode.monitor.window(own_step * static_cast<double>(mode.steps));
  if (const std::optional<RunningMeans::Values> mean = mode.zonal_potential.mean()) result.residual = mean->front();
  result.weights = weights_of(j);
  const WholeFields potentials = all_potentials();
  result.take_structure({potentials.begin() + j * space_.nz, potentials.begin() + (j + 1) * space_.nz});
  if (!has_ends(tube_)) result.amplitude_at_ends = 0;
  return result;
}

std::vector<ModeResult> LinearStudy::all_results(Index step) const {
  std::vector<ModeResult> all;
  for (Index j = 0; j < space_.nky; ++j) all.push_back(result_of(j, step));
  return all;
}

Snapshot LinearStudy::fields(Index step) { return linear_fields(tube_, all_results(step), world_); }
std::vector<Table> LinearStudy::closing_tables(Index step) { return linear_tables(tube_, all_results(step)); }
Json LinearStudy::results(Index step) { return linear_results(tube_, all_results(step)); }
std::vector<Check> LinearStudy::checks(Index step) { return linear_checks(tube_, all_results(step)); }

}  // namespace tacit::flux_tube
