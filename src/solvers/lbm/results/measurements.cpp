#include "solvers/lbm/results/measurements.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tacit::lbm {
namespace {

std::vector<Point> probe_positions(const FlowCase& flow) {
  std::vector<Point> positions;
  positions.reserve(flow.probes.size());
  for (const Probe& probe : flow.probes) positions.push_back(probe.at);
  return positions;
}

template <class VectorOfRow>
void add_vector_columns(Table& table, const std::string& prefix, int dimensions, VectorOfRow vector) {
  for (int axis = 0; axis < dimensions; ++axis) {
    table.columns.push_back(prefix + "xyz"[axis]);
    for (std::size_t n = 0; n < table.rows.size(); ++n) table.rows[n].push_back(vector(n)[axis]);
  }
}

void add_value_columns(Table& table, const std::string& prefix, int dimensions, const std::vector<PointValue>& values) {
  add_vector_columns(table, prefix + "velocity_", dimensions, [&](std::size_t n) { return values[n].velocity; });
  table.columns.push_back(prefix + "pressure");
  for (std::size_t n = 0; n < values.size(); ++n) table.rows[n].push_back(values[n].pressure);
}

}  // namespace

Measurements::Measurements(const FlowCase& flow, const FlowOutput& output, const Schedule& schedule,
                           Hierarchy& hierarchy, Coupling& coupling, const Communicator& ranks)
    : flow_(flow),
      schedule_(schedule),
      hierarchy_(hierarchy),
      coupling_(coupling),
      ranks_(ranks),
      probes_(probe_positions(flow), flow, hierarchy),
      sampler_(flow, hierarchy, probes_.cells()),
      monitor_(flow, hierarchy, sampler_, ranks),
      wetted_(measure_wetted_surfaces(hierarchy, ranks)),
      moving_(hierarchy, ranks, wetted_),
      throughflow_(flow, hierarchy, coupling, schedule.gauge_interval(), ranks),
      surfaces_(flow, output, hierarchy, ranks),
      record_(flow) {}

bool Measurements::field_sample_due(Index step) const {
  return flow_.mean_fields && step >= flow_.timetable.first_averaged_step && step % schedule_.field_interval() == 0;
}

std::optional<TimeWindow> Measurements::field_window(Index step, Index samples) const {
  if (samples == 0) return std::nullopt;
  const Index interval = schedule_.field_interval();
  const Index last = step - step % interval;
  return TimeWindow{static_cast<double>(last - (samples - 1) * interval), static_cast<double>(last)};
}

Index Measurements::next_observation(Index step) const {
  const Index check = FlowMonitor::next_check(step);
  while (++step < check && !sample_due(step) && !field_sample_due(step) && !throughflow_.sample_due(step) &&
         !coupling_.is_due(step)) {
  }
  return step;
}

// A check may end the run or change the state, so the steps stop there, and the mean fields wait for it.
// Openings stop them more often than anything is measured.
bool Measurements::queue_observation(Index step, bool has_row) {
  if (!hierarchy_.is_on_gpu() || !flow_.openings.empty()) return false;
  const bool checks = FlowMonitor::check_due(step);
  const bool needs_excess =
      monitor_.keeps_mass() && (sample_due(step) || field_sample_due(step) || throughflow_.sample_due(step));
  sampler_.request(step, {.sums = checks || has_row || needs_excess,
                          .change = monitor_.compares(step),
                          .bodies_and_probes = has_row || sample_due(step),
                          .means = checks ? MeanSteps{} : claim_field_sample(step)});
  if (!checks && (has_row || throughflow_.sample_due(step))) throughflow_.request(step);
  return !checks;
}

MeanSteps Measurements::claim_field_sample(Index step) {
  if (!field_sample_due(step) || step <= last_field_step_) return {};
  const Index interval = schedule_.field_interval();
  if (std::exchange(last_field_step_, step) < 0) field_steps_ = {step - field_samples_ * interval, interval};
  return field_steps_;
}

bool Measurements::observe(Index step) {
  if (step != resumed_step_) {
    monitor_.check(step);
    if (coupling_.is_due(step)) couple_openings(step);
    if (sample_due(step)) add_sample(step, record_);
    if (throughflow_.sample_due(step)) throughflow_.add_sample(step, pressure_offset(step));
    if (surfaces_.sample_due(step)) surfaces_.add_sample(step, surface_offsets(step));
    if (field_sample_due(step)) {
      sampler_.request(step, {.means = claim_field_sample(step)});
      const double weight = 1 / static_cast<double>(++field_samples_);
      mean_pressure_offset_ += weight * (pressure_offset(step) - mean_pressure_offset_);
    }
  }
  // Only at the checks, so that it does not depend on where else the steps stop.
  return monitor_.is_steady() && FlowMonitor::check_due(step) &&
         coupling_.distance_from_steady() <= *flow_.steady_distance;
}

void Measurements::couple_openings(Index step) {
  coupling_.couple(step, throughflow_.face_inflow(step));
  if (FlowMonitor::check_due(step)) coupling_.balance_mass(step, monitor_.compression(step));
}

std::vector<PointValue> Measurements::probe_values(Index step) {
  const double offset = pressure_offset(step);
  if (flow_.probes.empty()) return {};
  return probes_.values(sampler_.readings(step, {.bodies_and_probes = true}), step, offset, ranks_);
}

void Measurements::add_sample(Index step, FlowRecord& record) {
  const Loads& on_bodies = loads(step);
  const std::vector<PointValue> values = probe_values(step);
  if (ranks_.is_root()) record.add(static_cast<double>(step), on_bodies, values);
}

FlowRecord Measurements::record_until(Index step) {
  FlowRecord record = record_;
  if (step > 0 && step >= flow_.timetable.first_averaged_step) add_sample(step, record);
  if (const std::optional<TimeWindow> window = record.window(); window && flow_.has_moving_bodies())
    record.start_at(moving_.start_of_whole_turns(*window));
  return record;
}

double Measurements::pressure_offset(Index step) {
  return coupling_.rise_of_level(step) - monitor_.excess(step) * flow_.units.pressure() / 3;
}

Surfaces::Offsets Measurements::surface_offsets(Index step) {
  return {coupling_.rise_of_level(step), pressure_offset(step)};
}

FieldOffsets Measurements::field_offsets(Index step) {
  return {monitor_.excess(step), pressure_offset(step), mean_pressure_offset_,
          in_time(field_window(step, field_samples_), flow_.timetable)};
}

const Loads& Measurements::loads(Index step) {
  if (last_loads_.first == step) return last_loads_.second;
  Loads found = measure_loads(hierarchy_, sampler_, step, ranks_);
  for (auto surface = wetted_.begin(); ForceTorque & load : found.on_bodies) {
    load = load + -monitor_.excess(step) * surface->per_excess + surface->buoyancy;
    ++surface;
  }
  add_loads_at_rims(flow_, coupling_, step, -monitor_.excess(step) * flow_.units.pressure() / 3, found);
  moving_.complete(step, found);
  last_loads_ = {step, std::move(found)};
  return last_loads_.second;
}

Json Measurements::notes(Index step) {
  monitor_.totals(step);  // a state that has diverged must not replace a good checkpoint
  Json notes{{"time_step", flow_.units.time},
             {"field_samples", field_samples_},
             {"mean_pressure_offset", mean_pressure_offset_},
             {"physics_since", physics_since_}};
  record_.add_notes(notes);
  monitor_.add_notes(notes);
  throughflow_.add_notes(notes);
  surfaces_.add_notes(notes);
  return notes;
}

std::optional<std::string> Measurements::resume(Index step, const Json& notes, bool same_physics, double step_ratio) {
  resumed_step_ = step;
  monitor_.resume(notes, same_physics, step_ratio);
  if (is_from_first_release(notes) && (flow_.datum.level != 0 || flow_.datum.gradient != Point{}))
    monitor_.restart_mass(step);
  const Index first = flow_.timetable.first_averaged_step;
  physics_since_ = same_physics ? notes.value("physics_since", Index{0}) : step;
  if (!same_physics) {
    const bool has_means = flow_.mean_fields || !flow_.bodies.empty() || !flow_.probes.empty() ||
                           !list_gauges(flow_).empty() || !flow_.openings.empty();
    return has_means && first < step ? std::optional(fresh_means_warning(flow_.timetable.time_at(step))) : std::nullopt;
  }
  throughflow_.resume(notes);
  surfaces_.resume(notes);
  if (ranks_.is_root()) {
    record_.resume(notes);
    record_.start_at(static_cast<double>(first));  // output.average_from may have been raised
  }
  return flow_.mean_fields ? resume_mean_fields(step, notes) : std::nullopt;
}

// A running mean cannot drop its early samples.
std::optional<std::string> Measurements::resume_mean_fields(Index step, const Json& notes) {
  const Index first = flow_.timetable.first_averaged_step;
  const std::optional<TimeWindow> stored = field_window(step, notes.at("field_samples"));
  if (stored && stored->from >= static_cast<double>(first)) {
    field_samples_ = notes.at("field_samples");
    mean_pressure_offset_ = notes.value("mean_pressure_offset", 0.0);
    return std::nullopt;
  }
  const Index next = round_up(step + 1, schedule_.field_interval());
  if (next - schedule_.field_interval() < first) return std::nullopt;
  return fmt::format(
      "the checkpoint has no mean fields from output.average_from, t = {:.6g}, so they start at t = {:.6g}; to have "
      "the whole window, start afresh with --force",
      flow_.timetable.time_at(first), flow_.timetable.time_at(next));
}

double Measurements::coefficient(double force) const {
  return 2 * force / (flow_.units.density * flow_.reference_velocity * flow_.reference_velocity * flow_.reference_area);
}

std::vector<std::pair<std::string, double>> Measurements::history_row(Index step) {
  const Totals totals = monitor_.totals(step);
  std::vector<std::pair<std::string, double>> row{{"kinetic_energy", totals.kinetic_energy},
                                                  {"mass_drift", totals.mass_drift}};
  const auto add_vector = [&](const std::string& name, Point vector) {
    for (int axis = 0; axis < flow_.dimensions(); ++axis)
      row.emplace_back(fmt::format("{}_{}", name, "xyz"[axis]), vector[axis]);
  };
  add_vector("mean_velocity", totals.mean_velocity);
  for (auto body = flow_.bodies.begin(); const ForceTorque& load : loads(step).on_bodies) {
    row.emplace_back(body->name + ".drag_coefficient", coefficient(dot(load.force, flow_.drag_axis)));
    row.emplace_back(body->name + ".lift_coefficient", coefficient(dot(load.force, flow_.lift_axis)));
    add_vector(body->name + ".force", load.force);
    if (flow_.dimensions() == 2) row.emplace_back(body->name + ".torque", load.torque.z);
    if (flow_.dimensions() == 3) add_vector(body->name + ".torque", load.torque);
    ++body;
  }
  moving_.add_columns(step, loads(step), row);
  for (auto probe = flow_.probes.begin(); const PointValue& value : probe_values(step)) {
    add_vector(probe->name + ".velocity", value.velocity);
    row.emplace_back((probe++)->name + ".pressure", value.pressure);
  }
  throughflow_.add_columns(step, pressure_offset(step), row);
  return row;
}

std::vector<Table> Measurements::lines(Index step) {
  std::vector<Table> tables;
  for (const Line& line : flow_.lines) {
    const std::vector<Point> points = line.places();
    PointProbes along(points, flow_, hierarchy_);
    const double offset = pressure_offset(step);
    Table table{line.table(), {}, std::vector<std::vector<double>>(points.size())};
    add_vector_columns(table, "", flow_.dimensions(), [&](std::size_t n) { return flow_.units.to_case(points[n]); });
    add_value_columns(table, "", flow_.dimensions(), along.values(along.read_cells(step), step, offset, ranks_));
    if (field_samples_ > 0) {
      add_value_columns(table, "mean_", flow_.dimensions(),
                        along.values(along.read_means(), std::nullopt, mean_pressure_offset_, ranks_));
    }
    tables.push_back(std::move(table));
  }
  return tables;
}

Json Measurements::to_json(Point vector) const {
  return flow_.dimensions() == 2 ? Json{vector.x, vector.y} : Json{vector.x, vector.y, vector.z};
}

double Measurements::volume_of(std::size_t body) const {
  double volume = 0;
  for (const LocalLevel& local : hierarchy_.local_levels()) {
    const std::uint64_t cells = ranks_.sum(static_cast<std::uint64_t>(local.mesh.solid_cells[body]));
    volume += static_cast<double>(cells) * local.level.units.volume();
  }
  return volume;
}

Json Measurements::body_results(std::size_t body, const ForceTorque& load, const FlowRecord& record) const {
  const auto torque_json = [&](Point torque) { return flow_.dimensions() == 2 ? Json(torque.z) : to_json(torque); };
  const std::optional<FlowRecord::OfBody> means = record.body(body);
  const auto over_time = [&](double FlowRecord::OfBody::*force) {
    return means ? Json(coefficient(1) * ((*means).*force)) : Json();
  };
  return {{"volume", volume_of(body)},
          {"force", to_json(load.force)},
          {"torque", torque_json(load.torque)},
          {"drag_coefficient", coefficient(dot(load.force, flow_.drag_axis))},
          {"lift_coefficient", coefficient(dot(load.force, flow_.lift_axis))},
          {"mean_torque", means ? torque_json(means->mean.torque) : Json()},
          {"mean_drag_coefficient", over_time(&FlowRecord::OfBody::mean_drag)},
          {"mean_lift_coefficient", over_time(&FlowRecord::OfBody::mean_lift)},
          {"max_drag_coefficient", over_time(&FlowRecord::OfBody::max_drag)},
          {"max_lift_coefficient", over_time(&FlowRecord::OfBody::max_lift)},
          {"strouhal", means && means->frequency ? Json(flow_.passage_steps() * *means->frequency) : Json()}};
}

Json Measurements::probe_results(std::size_t probe, const PointValue& value, const FlowRecord& record) const {
  const std::optional<PointValue> mean = record.probe(probe);
  return {{"velocity", to_json(value.velocity)},
          {"pressure", value.pressure},
          {"mean_velocity", mean ? to_json(mean->velocity) : Json()},
          {"mean_pressure", mean ? Json(mean->pressure) : Json()}};
}

Json Measurements::results(Index step) {
  const Totals totals = monitor_.totals(step);
  const FlowRecord record = record_until(step);
  Json results{{"mass_drift", totals.mass_drift},
               {"kinetic_energy", totals.kinetic_energy},
               {"mean_velocity", to_json(totals.mean_velocity)},
               {"probes", Json::object()},
               {"bodies", Json::object()}};
  const std::vector<PointValue> values = probe_values(step);
  for (std::size_t n = 0; n < values.size(); ++n)
    results["probes"][flow_.probes[n].name] = probe_results(n, values[n], record);
  const std::vector<ForceTorque>& on_bodies = loads(step).on_bodies;
  for (std::size_t n = 0; n < on_bodies.size(); ++n)
    results["bodies"][flow_.bodies[n].name] = body_results(n, on_bodies[n], record);
  moving_.add_results(loads(step), record, results["bodies"]);
  surfaces_.add_results(step, surface_offsets(step), results["bodies"]);
  throughflow_.add_results(step, pressure_offset(step), totals.mean_velocity, results);
  results["window"] = window_to_json(in_time(record.window(), flow_.timetable));
  if (flow_.mean_fields)
    results["mean_fields_window"] = window_to_json(in_time(field_window(step, field_samples_), flow_.timetable));
  return results;
}

double Measurements::drift_of_means(const FlowRecord& record) const {
  if (!record.window()) return 0;
  double largest = 0;
  const double speed = flow_.reference_velocity;
  const double stress = flow_.units.density * speed * (speed / 2 + flow_.viscosity / flow_.reference_length);
  for (std::size_t body = 0; body < flow_.bodies.size(); ++body) {
    const FlowRecord::OfBody load = *record.body(body);
    const double swing = std::max(load.max_drag - load.mean_drag, load.max_lift - load.mean_lift);
    const double size = norm(load.mean.force - wetted_[body].buoyancy.force) + (flow_.has_moving_bodies() ? swing : 0);
    largest = std::max(largest, record.drift_of_force(body) / std::max(size, 0.1 * stress * flow_.reference_area));
  }
  for (std::size_t probe = 0; probe < flow_.probes.size(); ++probe) {
    const double size = std::abs(record.probe(probe)->pressure - flow_.datum.at_start(flow_.probes[probe].at));
    largest = std::max({largest, record.drift_of_velocity(probe) / flow_.scales.top_speed,
                        record.drift_of_pressure(probe) / std::max({size, 2 * stress, flow_.scales.pressure_range})});
  }
  return largest;
}

/// A conductor's temperature lives in the cells whose centres it holds. A foil that passes between them insulates.
void Measurements::check_conductors(std::vector<Check>& checks) const {
  const Scalar* heat = temperature_of(flow_);
  std::optional<double> thinnest;
  for (std::size_t body = 0; heat != nullptr && body < wetted_.size(); ++body) {
    if (!heat->conductors[body] || wetted_[body].area == 0) continue;
    const double cells = 2 * volume_of(body) / (wetted_[body].area * wetted_[body].cell_size);
    thinnest = std::min(thinnest.value_or(cells), cells);
  }
  if (thinnest) {
    checks.push_back(Check::at_least("cells_across_conductor", *thinnest, 0.5,
                                     "A body that conducts is thinner than a cell, and acts as an insulator. Make the "
                                     "cells finer there, with domain.cell_size or [[refine]]."));
  }
}

std::vector<Check> Measurements::checks(Index step) {
  FlowStatistics found = monitor_.statistics(step);
  const FlowRecord record = record_until(step);
  // Only the root has samples, and the others find 0.
  const double drift = ranks_.max(drift_of_means(record));
  if (found.drift_of_means) found.drift_of_means = std::max(*found.drift_of_means, drift);
  const double last_loss = loads(step).lost_mass;
  const double mean_loss = ranks_.max(std::abs(record.lost_mass()));
  // A flow that has become steady has left its start behind.
  found.lost_mass = monitor_.is_steady() ? last_loss : found.lost_mass + mean_loss;
  found.distance_from_steady = std::max(found.distance_from_steady, coupling_.distance_from_steady());
  found.cells_across_opening = coupling_.cells_across_narrowest();
  std::vector<Check> all = check_accuracy(hierarchy_, wetted_, found);
  check_conductors(all);
  check_moving_bodies(hierarchy_, monitor_.totals(step).mean_velocity, all);
  return all;
}

}  // namespace tacit::lbm
