#include "lbm/results/measurements.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "run/statistics.hpp"

namespace tacit::lbm {
namespace {

Json scaled(double factor, std::optional<double> value) { return value ? Json(factor * *value) : Json(nullptr); }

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
      probes_(probe_positions(flow), flow, hierarchy) {
  record_.bodies.resize(flow.bodies.size());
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
  const Index check = watch_.next_check(step);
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
    }
  }
  return watch_.is_steady();
}

void Measurements::add_sample(Index step, Record& record) {
  const std::vector<Wrench>& on_bodies = loads(step);
  const std::vector<PointValue> values = probes_.measure(step, ranks_);
  if (!ranks_.is_root() || (!record.steps.empty() && record.steps.back() == static_cast<double>(step))) return;
  record.steps.push_back(static_cast<double>(step));
  for (std::size_t body = 0; body < on_bodies.size(); ++body) {
    for (int axis = 0; axis < 2; ++axis) record.bodies[body][axis].push_back(on_bodies[body].force[axis]);
    for (int axis = 0; axis < 3; ++axis) record.torques[body][axis].push_back(on_bodies[body].torque[axis]);
  }
  for (std::size_t probe = 0; probe < values.size(); ++probe) {
    for (int axis = 0; axis < 3; ++axis) record.probes[probe][axis].push_back(values[probe].velocity[axis]);
    record.probes[probe][3].push_back(values[probe].pressure);
  }
}

const std::vector<Wrench>& Measurements::loads(Index step) {
  if (last_loads_.first != step) last_loads_ = {step, measure_loads(hierarchy_, step, ranks_)};
  return last_loads_.second;
}

Json Measurements::notes(Index step) {
  watch_.totals(step);  // a state that has diverged must not replace a good checkpoint
  return {{"initial_density_sum", watch_.memory.initial_density_sum},
          {"change", watch_.memory.change},
          {"field_samples", field_samples_},
          {"first_field_sample", flow_.timetable.first_averaged_step},
          {"sample_steps", record_.steps},
          {"body_samples", record_.bodies},
          {"torque_samples", record_.torques},
          {"probe_samples", record_.probes}};
}

void Measurements::resume(Index step, const Json& notes, bool same_physics) {
  resumed_step_ = step;
  watch_.memory.initial_density_sum = notes.at("initial_density_sum");
  if (same_physics) watch_.memory.change = notes.at("change");
  // Unlike a list of samples, a running mean cannot drop its early ones.
  if (flow_.mean_fields && notes.at("first_field_sample") == flow_.timetable.first_averaged_step)
    field_samples_ = notes.at("field_samples");
  if (!ranks_.is_root()) return;
  notes.at("sample_steps").get_to(record_.steps);
  notes.at("body_samples").get_to(record_.bodies);
  notes.at("torque_samples").get_to(record_.torques);
  notes.at("probe_samples").get_to(record_.probes);

  // output.average_from may have been raised.
  const auto first = static_cast<double>(flow_.timetable.first_averaged_step);
  const auto early = std::lower_bound(record_.steps.begin(), record_.steps.end(), first) - record_.steps.begin();
  const auto drop_early = [&](std::vector<double>& series) { series.erase(series.begin(), series.begin() + early); };
  drop_early(record_.steps);
  for (auto& body : record_.bodies) std::for_each(body.begin(), body.end(), drop_early);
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
  for (auto body = flow_.bodies.begin(); const Wrench& load : loads(step)) {
    row.emplace_back(body->name + ".drag_coefficient", coefficient(load.force.x));
    row.emplace_back(body->name + ".lift_coefficient", coefficient(load.force.y));
    add_vector(body->name + ".force", load.force);
    if (flow_.dimensions() == 2) row.emplace_back(body->name + ".torque", load.torque.z);
    if (flow_.dimensions() == 3) add_vector(body->name + ".torque", load.torque);
    ++body;
  }
  for (auto probe = flow_.probes.begin(); const PointValue& value : probes_.measure(step, ranks_)) {
    add_vector(probe->name + ".velocity", value.velocity);
    row.emplace_back((probe++)->name + ".pressure", value.pressure);
  }
  return row;
}

std::vector<Table> Measurements::lines(Index step) const {
  std::vector<Table> tables;
  for (const Line& line : flow_.lines) {
    std::vector<Point> points;
    for (Index n = 0; n < line.points; ++n) {
      points.push_back(line.from +
                       static_cast<double>(n) / static_cast<double>(line.points - 1) * (line.to - line.from));
    }
    const std::vector<PointValue> values = PointGauges(points, flow_, hierarchy_).measure(step, ranks_);
    Table table{"lines/" + line.name + ".csv"};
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
  const auto& [drag, lift] = record.bodies[body];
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
          {"drag_coefficient", coefficient(load.force.x)},
          {"lift_coefficient", coefficient(load.force.y)},
          {"mean_torque", mean_drag ? torque_json(mean_torque) : Json(nullptr)},
          {"mean_drag_coefficient", scaled(coefficient(1), mean_drag)},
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
  Record record = record_;
  if (step > 0 && step >= flow_.timetable.first_averaged_step) add_sample(step, record);
  Json results{{"mass_drift", totals.mass_drift},
               {"kinetic_energy", totals.kinetic_energy},
               {"mean_velocity", to_json(totals.mean_velocity)},
               {"probes", Json::object()},
               {"bodies", Json::object()}};
  const std::vector<PointValue> values = probes_.measure(step, ranks_);
  for (std::size_t n = 0; n < values.size(); ++n)
    results["probes"][flow_.probes[n].name] = probe_results(n, values[n], record);
  const std::vector<Wrench>& on_bodies = loads(step);
  for (std::size_t n = 0; n < on_bodies.size(); ++n)
    results["bodies"][flow_.bodies[n].name] = body_results(n, on_bodies[n], record);
  return results;
}

}  // namespace tacit::lbm
