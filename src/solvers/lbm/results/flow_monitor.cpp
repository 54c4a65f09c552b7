#include "solvers/lbm/results/flow_monitor.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "solvers/lbm/results/divergence.hpp"
#include "solvers/lbm/results/schedule.hpp"
#include "solvers/lbm/step/pressure_shift.hpp"

namespace tacit::lbm {

bool must_keep_mass(const FlowCase& flow) {
  const auto moves = [](const Face& face) {
    return face.kind == FaceKind::moving_wall || face.kind == FaceKind::velocity;
  };
  const bool has_unsteady_inflow = flow.scales.has_inlet && flow.scales.constant_from > 0;
  return !flow.has_outlet() && !has_unsteady_inflow &&
         (std::ranges::any_of(flow.bodies, &Body::is_fixed) || !flow.openings.empty() ||
          std::ranges::any_of(flow.faces, moves));
}

FlowMonitor::FlowMonitor(const FlowCase& flow, Hierarchy& hierarchy, Sampler& sampler, const Communicator& ranks)
    : flow_(flow), hierarchy_(hierarchy), sampler_(sampler), ranks_(ranks), keeps_mass_(must_keep_mass(flow)) {
  for (const LocalLevel& local : hierarchy.local_levels())
    fluid_volume_ += static_cast<double>(local.fluid_cells) * local.level.cell_volume();
}

Index FlowMonitor::next_check(Index step) { return round_up(step + 1, Schedule::check_interval); }

bool FlowMonitor::check_due(Index step) { return step % Schedule::check_interval == 0; }

bool FlowMonitor::compares(Index step) const {
  return check_due(step) && flow_.steady_distance && Steadiness::is_due(step, Schedule::check_interval);
}

void FlowMonitor::check(Index step) {
  if (!check_due(step)) return;
  sum_cells(step, compares(step));
  if (compares(step)) {
    const double change = sum(CellSums::change_squared);
    steadiness_.compare(step, change > 0 ? std::sqrt(change / std::max(sum(CellSums::speed_squared), at_rest())) : 0,
                        flow_);
  }
  const SampleRecord::Values now = monitored_values();
  last_speeds_ = {last_speeds_[1], now[top_speed]};
  if (step >= flow_.timetable.first_averaged_step) monitored_.add(static_cast<double>(step), now);
  if (const double gained = excess(step); std::abs(gained) > flow_.lattice_velocity / 4) {
    for (LocalLevel& local : hierarchy_.local_levels()) remove_excess(local, step, gained);
    sampler_.forget();
    summed_step_ = -1;
    sum_cells(step, false);
  }
}

// Buoyancy may leave a fluid at rest, and its round-off is then no flow to measure changes by.
double FlowMonitor::at_rest() const {
  return flow_.is_buoyant() ? fluid_volume_ * std::pow(0.01 * flow_.lattice_velocity, 2) : 0;
}

double FlowMonitor::excess(Index step) {
  if (!keeps_mass_) return 0;
  sum_cells(step, false);
  return (sum(CellSums::density) - initial_density_sum_) / fluid_volume_;
}

double FlowMonitor::compression(Index step) {
  sum_cells(step, false);
  return sum(CellSums::density) * flow_.units.volume();
}

Totals FlowMonitor::totals(Index step) {
  sum_cells(step, false);
  const double speed = flow_.units.velocity();
  const Point velocity_sum{sum(CellSums::velocity_x), sum(CellSums::velocity_y), sum(CellSums::velocity_z)};
  const double gain = sum(CellSums::density) - excess(step) * fluid_volume_ - initial_density_sum_;
  return {gain / (fluid_volume_ + initial_density_sum_),
          speed * speed * sum(CellSums::speed_squared) / (2 * fluid_volume_),
          speed / static_cast<double>(flow_.grid.box().volume()) * velocity_sum};
}

SampleRecord::Values FlowMonitor::monitored_values() const {
  return {std::sqrt(ranks_.max(sums_.top_speed_squared)), sum(CellSums::speed_squared), sum(CellSums::density)};
}

FlowStatistics FlowMonitor::statistics(Index step) {
  sum_cells(step, false);
  const SampleRecord::Values now = monitored_values();
  SampleRecord all = monitored_;
  all.add(static_cast<double>(step), now);
  const double mean_square = all.mean(speeds_squared).value_or(now[speeds_squared]);
  FlowStatistics found{.top_speed = all.maximum(top_speed).value_or(now[top_speed]),
                       .fastest_place = fastest_place_of_all(sums_),
                       .fluid_volume = fluid_volume_,
                       .rms_speed = std::sqrt(mean_square / fluid_volume_),
                       .distance_from_steady = steadiness_.distance()};
  if (flow_.has_outlet() && all.window()) found.lost_mass = 2 * all.drift(mass) / all.window()->length();
  // A flow that is left to decay has no state to settle to.
  const bool is_driven = flow_.scales.is_pushed || flow_.scales.top_drive_speed > 0;
  if (is_driven && mean_square > 0)
    found.drift_of_means = all.intervals() > 1 ? all.drift(speeds_squared) / (2 * std::max(mean_square, at_rest())) : 1;
  return found;
}

void FlowMonitor::add_notes(Json& notes) const {
  notes["initial_density_sum"] = initial_density_sum_;
  notes["steadiness"] = {{"compared_step", steadiness_.compared_step},
                         {"rate", steadiness_.rate},
                         {"estimates", {steadiness_.earlier_estimate, steadiness_.estimate}}};
  notes["checkups"] = monitored_.to_json();
}

void FlowMonitor::resume(const Json& notes, bool same_physics, double step_ratio) {
  initial_density_sum_ = step_ratio * step_ratio * notes.at("initial_density_sum").get<double>();
  if (is_from_first_release(notes) || !same_physics) return;
  const auto first = static_cast<double>(flow_.timetable.first_averaged_step);
  if (const Json& stored = notes.at("checkups"); stored.is_array()) {  // older checkpoints list them all
    for (const Json& row : stored) {
      if (row.at(0) >= first) monitored_.add(row.at(0), {row.at(1), row.at(2), row.at(3)});
    }
  } else {
    monitored_.restore(stored);
    monitored_.start_at(first);
  }
  if (!flow_.steady_distance) return;
  const Json& kept = notes.at("steadiness");
  steadiness_ = {kept.at("compared_step"), kept.at("rate"), kept.at("estimates").at(1), kept.at("estimates").at(0)};
}

void FlowMonitor::restart_mass(Index step) {
  sum_cells(step, false);
  initial_density_sum_ = sum(CellSums::density);
}

void FlowMonitor::sum_cells(Index step, bool compare) {
  if (step == summed_step_) return;
  FlowSums found;
  const std::vector<Reading>& readings = sampler_.readings(step, {.sums = true, .change = compare});
  for (const LocalLevel& local : hierarchy_.local_levels()) {
    CellSums part = readings[local.level.number].cells;
    ranks_.sum(part.sums);
    for (int n = 0; n < CellSums::sum_count; ++n) found.sums[n] += local.level.cell_volume() * part.sums[n].value();
    if (part.top_speed_squared <= found.top_speed_squared) continue;
    found.top_speed_squared = part.top_speed_squared;
    found.fastest_place = std::ldexp(1, -local.level.number) * centre_of(part.fastest_cell);
  }
  if (ranks_.max(found.top_speed_squared) > sound_speed * sound_speed || std::isnan(found.sums[CellSums::density]))
    report_divergence(found, step);
  sums_ = found;
  summed_step_ = step;
  if (step == 0) initial_density_sum_ = sum(CellSums::density);
}

Point FlowMonitor::fastest_place_of_all(const FlowSums& found) const {
  const bool is_here = found.top_speed_squared == ranks_.max(found.top_speed_squared);
  for (const std::vector<Point>& places : ranks_.gather_all(std::vector<Point>(is_here ? 1 : 0, found.fastest_place))) {
    if (!places.empty()) return places.front();
  }
  return {};
}

void FlowMonitor::report_divergence(const FlowSums& found, Index step) const {
  const double speed = std::sqrt(ranks_.max(found.top_speed_squared));
  const auto place = [&](const FlowSums& sums) { return flow_.units.describe(fastest_place_of_all(sums)); };
  std::string symptom =
      fmt::format("the speed at {} is {:.3g} times the lattice's speed of sound", place(found), speed / sound_speed);
  if (speed <= sound_speed)
    symptom = fmt::format("the pressure has run away, and the flow is fastest at {}", place(found));
  if (std::isinf(speed) && summed_step_ < 0) symptom = fmt::format("values are not finite at {}", place(found));
  if (std::isinf(speed) && summed_step_ >= 0) {
    // By now this may have spread far from where it began.
    symptom = fmt::format("values are not finite at {}, and at step {} the flow was fastest at {}", place(found),
                          summed_step_, place(sums_));
  }
  throw RunError(fmt::format("the flow diverged by step {} (t = {:.5g}): {}. {}", step, flow_.timetable.time_at(step),
                             symptom,
                             diagnose_divergence(flow_, last_speeds_[1], last_speeds_[0] > last_speeds_[1] / 2)));
}

}  // namespace tacit::lbm
