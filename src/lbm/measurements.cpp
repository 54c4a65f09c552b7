#include "lbm/measurements.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "run/statistics.hpp"

namespace tacit::lbm {
namespace {

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(nullptr); }

std::vector<Point> probe_positions(const FlowCase& flow) {
  std::vector<Point> positions;
  positions.reserve(flow.probes.size());
  for (const Probe& probe : flow.probes) positions.push_back(probe.at);
  return positions;
}

/// Enough for 80 samples in a shedding cycle, at steps where the run tends to pause anyway.
Cadence sampling_cadence(const FlowCase& flow) {
  if (flow.bodies.empty() && flow.probes.empty()) return {};
  const auto window = static_cast<double>(flow.timetable.last_step - flow.timetable.first_averaged_step);
  const double longest = std::min(flow.passage_steps() / 16, window / 50);
  for (const double steps : {120, 40, 24, 8, 4, 2}) {
    if (steps <= longest) return {steps};
  }
  return {1};
}

}  // namespace

Measurements::Measurements(const FlowCase& flow, const Mesh& mesh, Lattice& lattice, const Communicator& ranks)
    : flow_(flow),
      mesh_(mesh),
      lattice_(lattice),
      ranks_(ranks),
      fluid_cells_(static_cast<Index>(ranks.sum(static_cast<std::uint64_t>(mesh.fluid_cells)))),
      watch_(flow, lattice, fluid_cells_, ranks),
      probes_(probe_positions(flow), flow, mesh.layout),
      samples_(sampling_cadence(flow)),
      body_series_(flow.bodies.size()),
      probe_series_(flow.probes.size()) {}

Index Measurements::next_observation(Index step) const {
  const Index waited =
      std::clamp(flow_.timetable.first_averaged_step - 1, step, std::max(step, flow_.timetable.last_step));
  return std::min(watch_.next_check(step), samples_.next_after(waited));
}

bool Measurements::observe(Index step) {
  const bool steady = watch_.check(step);
  if (step == 0 || step < flow_.timetable.first_averaged_step || !samples_.due(step)) return steady;
  const std::vector<Point> forces = measure_forces(flow_, lattice_, ranks_);
  const std::vector<PointValue> values = probes_.measure(lattice_, step, ranks_);
  if (!ranks_.is_root()) return steady;
  for (std::size_t body = 0; body < forces.size(); ++body) {
    for (int axis = 0; axis < 2; ++axis) body_series_[body][axis].push_back(coefficient(forces[body][axis]));
  }
  for (std::size_t probe = 0; probe < values.size(); ++probe) {
    for (int axis = 0; axis < 3; ++axis) probe_series_[probe][axis].push_back(values[probe].velocity[axis]);
    probe_series_[probe][3].push_back(values[probe].pressure);
  }
  return steady;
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
  for (auto body = flow_.bodies.begin(); const Point& force : measure_forces(flow_, lattice_, ranks_)) {
    row.emplace_back(body->name + ".drag_coefficient", coefficient(force.x));
    row.emplace_back(body->name + ".lift_coefficient", coefficient(force.y));
    add_vector((body++)->name + ".force", force);
  }
  for (auto probe = flow_.probes.begin(); const PointValue& value : probes_.measure(lattice_, step, ranks_)) {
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
    const std::vector<PointValue> values = PointGauges(points, flow_, mesh_.layout).measure(lattice_, step, ranks_);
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

Json Measurements::body_results(std::size_t body, Point force) const {
  const auto& [drag, lift] = body_series_[body];
  const auto cells = static_cast<double>(ranks_.sum(static_cast<std::uint64_t>(mesh_.solid_cells[body])));
  const double noise = 1e-3 * std::abs(time_mean(drag).value_or(0));  // sound that still rings is no shedding
  std::optional<double> strouhal = oscillation_frequency(lift, noise);
  if (strouhal) *strouhal *= flow_.passage_steps() / samples_.steps;
  return {{"volume", cells * flow_.units.volume()},
          {"force", to_json(force)},
          {"drag_coefficient", coefficient(force.x)},
          {"lift_coefficient", coefficient(force.y)},
          {"mean_drag_coefficient", or_null(time_mean(drag))},
          {"max_drag_coefficient", or_null(maximum(drag))},
          {"max_lift_coefficient", or_null(maximum(lift))},
          {"strouhal", or_null(strouhal)}};
}

Json Measurements::probe_results(std::size_t probe, const PointValue& value) const {
  const std::array<Series, 4>& series = probe_series_[probe];
  const std::optional<double> mean_pressure = time_mean(series[3]);
  Point mean_velocity;
  for (int axis = 0; axis < 3; ++axis) mean_velocity[axis] = time_mean(series[axis]).value_or(0);
  return {{"velocity", to_json(value.velocity)},
          {"pressure", value.pressure},
          {"mean_velocity", mean_pressure ? to_json(mean_velocity) : Json(nullptr)},
          {"mean_pressure", or_null(mean_pressure)}};
}

Json Measurements::results(Index step) {
  const Totals totals = watch_.totals(step);
  Json results{{"mass_drift", totals.mass_drift},
               {"kinetic_energy", totals.kinetic_energy},
               {"mean_velocity", to_json(totals.mean_velocity)},
               {"probes", Json::object()},
               {"bodies", Json::object()}};
  const std::vector<PointValue> values = probes_.measure(lattice_, step, ranks_);
  for (std::size_t n = 0; n < values.size(); ++n) results["probes"][flow_.probes[n].name] = probe_results(n, values[n]);
  const std::vector<Point> forces = measure_forces(flow_, lattice_, ranks_);
  for (std::size_t n = 0; n < forces.size(); ++n) results["bodies"][flow_.bodies[n].name] = body_results(n, forces[n]);
  return results;
}

}  // namespace tacit::lbm
