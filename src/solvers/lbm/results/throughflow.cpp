#include "solvers/lbm/results/throughflow.hpp"

#include <nlohmann/json.hpp>

#include "solvers/lbm/results/schedule.hpp"

namespace tacit::lbm {
namespace {

bool has_open_ends(const FlowCase& flow, int axis) {
  return flow.datum.open_faces[face_number(axis, false)] && flow.datum.open_faces[face_number(axis, true)];
}

double porosity(const FlowCase& flow, const Hierarchy& hierarchy) {
  double fluid = 0;
  for (const LocalLevel& local : hierarchy.local_levels())
    fluid += static_cast<double>(local.fluid_cells) * local.level.cell_volume();
  return fluid / static_cast<double>(flow.grid.box().volume());
}

}  // namespace

bool has_permeability(const FlowCase& flow) {
  const auto has_way = [&](int axis) {
    return has_open_ends(flow, axis) || (flow.grid.periodic[axis] && flow.driving_acceleration[axis] != 0);
  };
  return !flow.bodies.empty() && flow.openings.empty() && flow.forced_axes.empty() && !flow.is_buoyant() &&
         flow.scales.is_pushed && flow.scales.top_drive_speed == 0 && (has_way(0) || has_way(1) || has_way(2));
}

Throughflow::Throughflow(const FlowCase& flow, Hierarchy& hierarchy, Coupling& coupling, Index interval,
                         const Communicator& ranks)
    : flow_(flow), hierarchy_(hierarchy), coupling_(coupling), gauges_(flow, hierarchy, ranks), interval_(interval) {
  for (const Gauge& gauge : gauges_.all()) ports_.push_back({"faces", gauge.name, gauge.area, gauge.centroid});
  for (const Opening& opening : flow.openings)
    ports_.push_back({"openings", opening.name, opening.section->surface_area() * flow.units.area(), opening.centre});
}

double Throughflow::face_inflow(Index step) {
  double sum = 0;
  for (const GaugeValue& value : gauges_.values(step)) sum += value.flow_rate;
  return sum;
}

bool Throughflow::sample_due(Index step) const {
  const Index first = flow_.timetable.first_averaged_step;
  return !ports_.empty() && (step == first || (step > first && step % interval_ == 0));
}

SampleRecord::Values Throughflow::sample(Index step, double offset) {
  SampleRecord::Values values;
  const auto add = [&](const auto& value) {
    const double datum = flow_.datum.at_start(ports_[values.size() / 2].centroid);
    values.insert(values.end(), {value.flow_rate, value.pressure + offset + datum});
  };
  std::ranges::for_each(gauges_.values(step), add);
  std::ranges::for_each(coupling_.values(step), add);
  return values;
}

void Throughflow::add_columns(Index step, double offset, std::vector<std::pair<std::string, double>>& row) {
  const SampleRecord::Values values = sample(step, offset);
  for (std::size_t n = 0; n < ports_.size(); ++n) {
    const std::string prefix = ports_[n].group + "." + ports_[n].name;
    row.emplace_back(prefix + ".flow_rate", values[2 * n]);
    row.emplace_back(prefix + ".pressure", values[2 * n + 1]);
  }
}

Point Throughflow::drive(Index step) {
  Point acceleration = flow_.driving_acceleration;
  for (auto gauge = gauges_.all().begin(); const GaugeValue& value : gauges_.values(step)) {
    const int face = (gauge++)->face;
    const int axis = face / 2;
    if (!has_open_ends(flow_, axis)) continue;
    const double length = flow_.units.length * static_cast<double>(flow_.grid.size[axis]);
    acceleration[axis] += (face % 2 == 0 ? value.pressure : -value.pressure) / (flow_.units.density * length);
  }
  return acceleration;
}

void Throughflow::add_results(Index step, double offset, Point mean_velocity, Json& results) {
  if (has_permeability(flow_)) {
    // Darcy's law, for the superficial velocity. It holds only for a Newtonian fluid.
    const Point push = drive(step);
    results["porosity"] = porosity(flow_, hierarchy_);
    results["permeability"] =
        push == Point{} || flow_.thinning ? Json() : Json(flow_.viscosity * dot(mean_velocity, push) / dot(push, push));
  }
  results["faces"] = Json::object();
  results["openings"] = Json::object();
  if (ports_.empty()) return;
  const SampleRecord::Values now = sample(step, offset);
  SampleRecord record = record_;
  if (step >= flow_.timetable.first_averaged_step) record.add(static_cast<double>(step), now);
  const auto mean = [&](std::size_t n) { return record.window() ? Json(*record.mean(n)) : Json(); };
  for (std::size_t n = 0; n < ports_.size(); ++n) {
    results[ports_[n].group][ports_[n].name] = {{"flow_rate", now[2 * n]},
                                                {"pressure", now[2 * n + 1]},
                                                {"area", ports_[n].area},
                                                {"mean_flow_rate", mean(2 * n)},
                                                {"mean_pressure", mean(2 * n + 1)}};
  }
  results["faces_window"] = window_to_json(in_time(record.window(), flow_.timetable));
}

void Throughflow::add_notes(Json& notes) const {
  if (!ports_.empty()) notes["gauges"] = record_.to_json();
}

void Throughflow::resume(const Json& notes) {
  if (!notes.contains("gauges")) return;
  record_.restore(notes["gauges"]);
  record_.start_at(static_cast<double>(flow_.timetable.first_averaged_step));
}

}  // namespace tacit::lbm
