#include "solvers/lbm/case/opening_start.hpp"

#include <numbers>

#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {
namespace {

/// With Hann's window, so that it need not span whole periods. A formula may have no value beyond the run's end.
double mean_drive(Opening& opening, double duration) {
  constexpr int samples = 16381;  // a prime, so that round periods do not alias
  double sum = 0;
  double weights = 0;
  for (int n = 1; n < samples; ++n) {
    const double value = opening.drive({duration * n / samples});
    const double weight = std::pow(std::sin(std::numbers::pi * n / samples), 2);
    if (!std::isfinite(value)) continue;
    sum += weight * value;
    weights += weight;
  }
  return weights > 0 ? sum / weights : opening.checked_drive(0);
}

double mean_inflow_by_faces(const FlowCase& flow, const Geometry& geometry, double duration) {
  double inflow = 0;
  for (int face = 0; face < 6; ++face) {
    if (flow.faces[face].kind != FaceKind::velocity) continue;
    inflow += measure_face(flow.faces[face], face, sample_face(flow, face, geometry), flow.units, duration).net_inflow;
  }
  return inflow * flow.units.area();
}

/// Of the fluid at the datum's anchor, were it at rest. Beside a given pressure, any other start would drive a rush of
/// fluid.
double mean_pressure(FlowCase& flow, const Geometry& geometry) {
  if (flow.datum.face) return flow.datum.level;
  const auto given = std::ranges::find(flow.openings, OpeningKind::pressure, &Opening::kind);
  if (given != flow.openings.end()) return given->checked_drive(0) - flow.datum.hydrostatic(given->centre);

  double slowest = flow.passage_time();
  for (const Opening& opening : flow.openings)
    slowest = std::max(slowest, opening.windkessel.distal_resistance * opening.windkessel.capacitance);
  const double duration = 50 * slowest;
  double inflow = mean_inflow_by_faces(flow, geometry, duration);
  double conductance = 0;
  for (Opening& opening : flow.openings) {
    if (opening.kind == OpeningKind::flow) {
      inflow += mean_drive(opening, duration);
    } else {
      conductance += 1 / opening.windkessel.total_resistance();
      inflow += (opening.windkessel.distal_pressure - flow.datum.hydrostatic(opening.centre)) /
                opening.windkessel.total_resistance();
    }
  }
  return inflow / conductance;
}

void start_windkessels(FlowCase& flow, const Geometry& geometry) {
  if (std::ranges::count(flow.openings, OpeningKind::windkessel, &Opening::kind) == 0) return;
  const bool is_given = static_cast<bool>(flow.initial_pressure.setting);
  const double level = is_given ? flow.datum.initial_level : mean_pressure(flow, geometry);
  for (Opening& opening : flow.openings) {
    if (opening.kind != OpeningKind::windkessel) continue;
    Windkessel& windkessel = opening.windkessel;
    const double pressure = level + flow.datum.hydrostatic(opening.centre);
    const double outflow = is_given ? 0 : (pressure - windkessel.distal_pressure) / windkessel.total_resistance();
    windkessel.start_pressure = pressure - windkessel.resistance * outflow;
    opening.start_pressure = pressure;
  }
}

}  // namespace

void start_openings(FlowCase& flow, const Geometry& geometry) {
  start_windkessels(flow, geometry);
  double area = 0;
  Point centre;
  double level = 0;
  for (Opening& opening : flow.openings) {
    if (opening.kind == OpeningKind::pressure) opening.start_pressure = opening.checked_drive(0);
    if (!opening.takes_any_flow()) continue;
    const double share = opening.section->area() / (area += opening.section->area());
    centre = centre + share * (opening.centre - centre);
    level += share * (opening.start_pressure - level);
  }
  if (!flow.level_floats()) return;
  flow.datum.level = level;
  flow.datum.anchor = centre;
}

}  // namespace tacit::lbm
