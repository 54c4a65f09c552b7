#include "lbm/results/measurements.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "run/statistics.hpp"

namespace tacit::lbm {
namespace {

Json scaled(double factor, std::optional<double> value) { return value ? Json(factor * *value) : Json(nullptr); }

std::vector<double> along(Point axis, const std::array<std::vector<double>, 3>& series) {
  std::vector<double> values(series[0].size());
  for (std::size_t n = 0; n < values.size(); ++n) values[n] = dot(axis, {series[0][n], series[1][n], series[2][n]});
  return values;
}

/// Version 1 has no force along z, and no loss of mass.
Json with_all_samples(Json notes) {
  const std::vector<double> zeros(notes.at("sample_steps").size());
  for (Json& body : notes.at("body_samples")) body.push_back(zeros);
  notes["lost_mass_samples"] = zeros;
  notes["mean_pressure_offset"] = 0;
  return notes;
}

std::vector<Point> probe_positions(const FlowCase& flow) {
  std::vector<Point> positions;
  positions.reserve(flow.probes.size());
  for (const Probe& probe : flow.probes) positions.push_back(probe.at);
  return positions;
}

}  // namespace

Measurements::Measurements(const FlowCase& flow, Hierarchy& hierarchy, const Communicator& ranks)
    : flow_(flow),
      hierarchy_(hierarchy),
      ranks_(ranks),
      watch_(flow, hierarchy, ranks),
      probes_(probe_positions(flow), flow, hierarchy),
      surfaces_(measure_wetted_surfaces(hierarchy, ranks)) {
  record_.forces.resize(flow.bodies.size());
  record_.torques.resize(flow.bodies.size());
  record_.probes.resize(flow.probes.size());
}

// Enough for 80 samples in a shedding cycle, at steps where the run tends to pause anyway. They start densely, so
// that a short window has enough of them without the schedule depending on when the run ends.
bool Measurements::sample_due(Index step) const {
  const Index since = step - flow_.timetable.first_averaged_step;
  if (step == 0 || since < 0 || (flow_.bodies.empty() && flow_.probes.empty())) return false;
  const double longest = std::min(flow_.passage_steps() / 16, static_cast<double>(since) / 32);
  for (const int interval : {120, 40, 24, 8, 4, 2}) {
    if (interval <= longest) return step % interval == 0;
  }
  return true;
}

// Evenly spaced, since each weighs the same, and about eight in the time that the flow takes to pass a body.
bool Measurements::field_sample_due(Index step) const {
  if (!flow_.mean_fields || step < flow_.timetable.first_averaged_step) return false;
  for (const int interval : {120, 40, 24, 8, 4, 2}) {
    if (interval <= flow_.passage_steps() / 8) return step % interval == 0;
  }
  return true;
}

Index Measurements::next_observation(Index step) const {
  const Index check = Watch::next_check(step);
  while (++step < check && !sample_due(step) && !field_sample_due(step)) {
  }
  return step;
}

bool Measurements::observe(Index step) {
  if (step != resumed_step_) {
    watch_.check(step);
    if (sample_due(step)) add_sample(step, record_);
    if (field_sample_due(step)) {
      const double weight = 1 / static_cast<double>(++field_samples_);
      for (Tier& tier : hierarchy_.tiers()) tier.lattice->add_to_means(tier.steps_at(step), weight);
      mean_pressure_offset_ += weight * (pressure_offset(step) - mean_pressure_offset_);
    }
  }
  return watch_.is_steady();
}

void Measurements::add_sample(Index step, Record& record) {
  const auto& [on_bodies, lost_mass] = loads(step);
  const std::vector<PointValue> values = probes_.measure(step, pressure_offset(step), ranks_);
  if (!ranks_.is_root() || (!record.steps.empty() && record.steps.back() == static_cast<double>(step))) return;
  record.steps.push_back(static_cast<double>(step));
  record.lost_mass.push_back(lost_mass);
  for (std::size_t body = 0; body < on_bodies.size(); ++body) {
    for (int axis = 0; axis < 3; ++axis) record.forces[body][axis].push_back(on_bodies[body].force[axis]);
    for (int axis = 0; axis < 3; ++axis) record.torques[body][axis].push_back(on_bodies[body].torque[axis]);
  }
  for (std::size_t probe = 0; probe < values.size(); ++probe) {
    for (int axis = 0; axis < 3; ++axis) record.probes[probe][axis].push_back(values[probe].velocity[axis]);
    record.probes[probe][3].push_back(values[probe].pressure);
  }
}

Measurements::Record Measurements::record_until(Index step) {
  Record record = record_;
  if (step > 0 && step >= flow_.timetable.first_averaged_step) add_sample(step, record);
  return record;
}

double Measurements::pressure_offset(Index step) {
  return rise_of_level(flow_, flow_.timetable.time_at(step)) - watch_.excess(step) * flow_.units.pressure() / 3;
}

FieldOffsets Measurements::field_offsets(Index step) {
  return {watch_.excess(step), pressure_offset(step),
          field_samples_ > 0 ? std::optional(mean_pressure_offset_) : std::nullopt};
}

const Loads& Measurements::loads(Index step) {
  if (last_loads_.first == step) return last_loads_.second;
  Loads found = measure_loads(hierarchy_, step, ranks_);
  for (auto surface = surfaces_.begin(); Wrench & load : found.on_bodies) {
    load = load + -watch_.excess(step) * surface->per_excess + surface->buoyancy;
    ++surface;
  }
  last_loads_ = {step, std::move(found)};
  return last_loads_.second;
}

Json Measurements::notes(Index step) {
  watch_.totals(step);  // a state that has diverged must not replace a good checkpoint
  Json notes{{"field_samples", field_samples_},
             {"first_field_sample", flow_.timetable.first_averaged_step},
             {"mean_pressure_offset", mean_pressure_offset_},
             {"sample_steps", record_.steps},
             {"body_samples", record_.forces},
             {"torque_samples", record_.torques},
             {"lost_mass_samples", record_.lost_mass},
             {"probe_samples", record_.probes}};
  watch_.add_notes(notes);
  return notes;
}

void Measurements::resume(Index step, const Json& stored, bool same_physics) {
  resumed_step_ = step;
  const Json notes = is_from_first_release(stored) ? with_all_samples(stored) : stored;
  watch_.resume(notes, same_physics);
  if (is_from_first_release(stored) && (flow_.datum.level != 0 || flow_.datum.gradient != Point{}))
    watch_.restart_mass(step);
  mean_pressure_offset_ = notes.at("mean_pressure_offset");
  // Unlike a list of samples, a running mean cannot drop its early ones.
  if (flow_.mean_fields && notes.at("first_field_sample") == flow_.timetable.first_averaged_step)
    field_samples_ = notes.at("field_samples");
  if (!ranks_.is_root()) return;
  notes.at("sample_steps").get_to(record_.steps);
  notes.at("body_samples").get_to(record_.forces);
  notes.at("torque_samples").get_to(record_.torques);
  notes.at("lost_mass_samples").get_to(record_.lost_mass);
  notes.at("probe_samples").get_to(record_.probes);

  // output.average_from may have been raised.
  const auto first = static_cast<double>(flow_.timetable.first_averaged_step);
  const auto early = std::lower_bound(record_.steps.begin(), record_.steps.end(), first) - record_.steps.begin();
  const auto drop_early = [&](std::vector<double>& series) { series.erase(series.begin(), series.begin() + early); };
  drop_early(record_.steps);
  drop_early(record_.lost_mass);
  for (auto& body : record_.forces) std::for_each(body.begin(), body.end(), drop_early);
  for (auto& body : record_.torques) std::for_each(body.begin(), body.end(), drop_early);
  for (auto& probe : record_.probes) std::for_each(probe.begin(), probe.end(), drop_early);
}

double Measurements::coefficient(double force) const {
  return 2 * force / (flow_.units.density * flow_.reference_velocity * flow_.reference_velocity * flow_.reference_area);
}

std::vector<std::pair<std::string, double>> Measurements::history_row(Index step) {
  const Totals totals = watch_.totals(step);
  std::vector<std::pair<std::string, double>> row{{"kinetic_energy", totals.kinetic_energy},
                                                  {"mass_drift", totals.mass_drift}};
  const auto add_vector = [&](const std::string& name, Point vector) {
    for (int axis = 0; axis < flow_.dimensions(); ++axis)
      row.emplace_back(fmt::format("{}_{}", name, "xyz"[axis]), vector[axis]);
  };
  add_vector("mean_velocity", totals.mean_velocity);
  for (auto body = flow_.bodies.begin(); const Wrench& load : loads(step).on_bodies) {
    row.emplace_back(body->name + ".drag_coefficient", coefficient(dot(load.force, flow_.drag_axis)));
    row.emplace_back(body->name + ".lift_coefficient", coefficient(dot(load.force, flow_.lift_axis)));
    add_vector(body->name + ".force", load.force);
    if (flow_.dimensions() == 2) row.emplace_back(body->name + ".torque", load.torque.z);
    if (flow_.dimensions() == 3) add_vector(body->name + ".torque", load.torque);
    ++body;
  }
  for (auto probe = flow_.probes.begin();
       const PointValue& value : probes_.measure(step, pressure_offset(step), ranks_)) {
    add_vector(probe->name + ".velocity", value.velocity);
    row.emplace_back((probe++)->name + ".pressure", value.pressure);
  }
  return row;
}

std::vector<Table> Measurements::lines(Index step) {
  std::vector<Table> tables;
  for (const Line& line : flow_.lines) {
    std::vector<Point> points;
    for (Index n = 0; n < line.points; ++n) {
      points.push_back(line.from +
                       static_cast<double>(n) / static_cast<double>(line.points - 1) * (line.to - line.from));
    }
    const std::vector<PointValue> values =
        PointGauges(points, flow_, hierarchy_).measure(step, pressure_offset(step), ranks_);
    Table table{line.table()};
    for (const char* prefix : {"", "velocity_"}) {
      for (int axis = 0; axis < flow_.dimensions(); ++axis)
        table.columns.push_back(fmt::format("{}{}", prefix, "xyz"[axis]));
    }
    table.columns.emplace_back("pressure");
    for (std::size_t n = 0; n < points.size(); ++n) {
      std::vector<double>& row = table.rows.emplace_back();
      for (const Point& vector : {flow_.units.to_case(points[n]), values[n].velocity}) {
        for (int axis = 0; axis < flow_.dimensions(); ++axis) row.push_back(vector[axis]);
      }
      row.push_back(values[n].pressure);
    }
    tables.push_back(std::move(table));
  }
  return tables;
}

Json Measurements::to_json(Point vector) const {
  return flow_.dimensions() == 2 ? Json{vector.x, vector.y} : Json{vector.x, vector.y, vector.z};
}

Json Measurements::body_results(std::size_t body, const Wrench& load, const Record& record) const {
  const std::vector<double> drag = along(flow_.drag_axis, record.forces[body]);
  const std::vector<double> lift = along(flow_.lift_axis, record.forces[body]);
  double volume = 0;
  for (const Tier& tier : hierarchy_.tiers()) {
    const std::uint64_t cells = ranks_.sum(static_cast<std::uint64_t>(tier.mesh.solid_cells[body]));
    volume += static_cast<double>(cells) * tier.level.units.volume();
  }
  const auto torque_json = [&](Point torque) { return flow_.dimensions() == 2 ? Json(torque.z) : to_json(torque); };
  Point mean_torque;
  for (int axis = 0; axis < 3; ++axis)
    mean_torque[axis] = time_mean(record.steps, record.torques[body][axis]).value_or(0);
  const std::optional<double> mean_drag = time_mean(record.steps, drag);
  const double noise = 1e-3 * std::abs(mean_drag.value_or(0));  // sound that still rings is no shedding
  return {{"volume", volume},
          {"force", to_json(load.force)},
          {"torque", torque_json(load.torque)},
          {"drag_coefficient", coefficient(dot(load.force, flow_.drag_axis))},
          {"lift_coefficient", coefficient(dot(load.force, flow_.lift_axis))},
          {"mean_torque", mean_drag ? torque_json(mean_torque) : Json(nullptr)},
          {"mean_drag_coefficient", scaled(coefficient(1), mean_drag)},
          {"mean_lift_coefficient", scaled(coefficient(1), time_mean(record.steps, lift))},
          {"max_drag_coefficient", scaled(coefficient(1), maximum(drag))},
          {"max_lift_coefficient", scaled(coefficient(1), maximum(lift))},
          {"strouhal", scaled(flow_.passage_steps(), oscillation_frequency(record.steps, lift, noise))}};
}

Json Measurements::probe_results(std::size_t probe, const PointValue& value, const Record& record) const {
  const auto& series = record.probes[probe];
  const std::optional<double> mean_pressure = time_mean(record.steps, series[3]);
  Point mean_velocity;
  for (int axis = 0; axis < 3; ++axis) mean_velocity[axis] = time_mean(record.steps, series[axis]).value_or(0);
  return {{"velocity", to_json(value.velocity)},
          {"pressure", value.pressure},
          {"mean_velocity", mean_pressure ? to_json(mean_velocity) : Json(nullptr)},
          {"mean_pressure", scaled(1, mean_pressure)}};
}

Json Measurements::results(Index step) {
  const Totals totals = watch_.totals(step);
  const Record record = record_until(step);
  Json results{{"mass_drift", totals.mass_drift},
               {"kinetic_energy", totals.kinetic_energy},
               {"mean_velocity", to_json(totals.mean_velocity)},
               {"probes", Json::object()},
               {"bodies", Json::object()}};
  const std::vector<PointValue> values = probes_.measure(step, pressure_offset(step), ranks_);
  for (std::size_t n = 0; n < values.size(); ++n)
    results["probes"][flow_.probes[n].name] = probe_results(n, values[n], record);
  const std::vector<Wrench>& on_bodies = loads(step).on_bodies;
  for (std::size_t n = 0; n < on_bodies.size(); ++n)
    results["bodies"][flow_.bodies[n].name] = body_results(n, on_bodies[n], record);
  return results;
}

double Measurements::drift_of_means(const Record& record) const {
  double largest = 0;
  const auto weigh = [&](const std::vector<double>& series, double scale) {
    largest = std::max(largest, drift_of_mean(record.steps, series) / scale);
  };
  const auto mean = [&](const std::vector<double>& series) { return time_mean(record.steps, series).value_or(0); };
  const double speed = flow_.reference_velocity;
  const double stress = flow_.units.density * speed * (speed / 2 + flow_.viscosity / flow_.reference_length);
  for (std::size_t body = 0; body < record.forces.size(); ++body) {
    const auto& force = record.forces[body];
    const double size = norm(Point{mean(force[0]), mean(force[1]), mean(force[2])} - surfaces_[body].buoyancy.force);
    for (const std::vector<double>& series : force) weigh(series, std::max(size, 0.1 * stress * flow_.reference_area));
  }
  for (std::size_t probe = 0; probe < record.probes.size(); ++probe) {
    const auto& series = record.probes[probe];
    for (int axis = 0; axis < 3; ++axis) weigh(series[axis], flow_.scales.top_speed);
    const double size = std::abs(mean(series[3]) - flow_.datum.at_start(flow_.probes[probe].at));
    weigh(series[3], std::max({size, 2 * stress, flow_.scales.pressure_range}));
  }
  return largest;
}

std::vector<Check> Measurements::checks(Index step) {
  Evidence found = watch_.evidence(step);
  const Record record = record_until(step);
  // Only the root has samples, and the others find 0.
  const double drift = ranks_.max(drift_of_means(record));
  if (found.drift_of_means) found.drift_of_means = std::max(*found.drift_of_means, drift);
  const double last_loss = loads(step).lost_mass;
  const double mean_loss = ranks_.max(std::abs(time_mean(record.steps, record.lost_mass).value_or(0)));
  // A flow that has become steady has left its start behind.
  found.lost_mass = watch_.is_steady() ? last_loss : found.lost_mass + mean_loss;
  return check_accuracy(hierarchy_, surfaces_, found);
}

}  // namespace tacit::lbm
