#include "solvers/lbm/case/flow_scales.hpp"

#include <numbers>

#include "solvers/lbm/case/bottleneck.hpp"
#include "solvers/lbm/case/motion.hpp"
#include "solvers/lbm/case/sample.hpp"
#include "solvers/lbm/case/spin.hpp"
#include "solvers/lbm/case/varying_force.hpp"

namespace tacit::lbm {
namespace {

struct SignalRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double travel = 0;  ///< The total variation.

  SignalRange(const Signal& signal, double from, double to) {
    constexpr int samples = 4099;  // a prime, so that round periods do not alias
    double before = signal(from);
    for (int n = 0; n <= samples; ++n) {
      const double value = signal(from + (to - from) * n / samples);
      low = std::min(low, value);
      high = std::max(high, value);
      travel += std::abs(value - std::exchange(before, value));
    }
  }

  double range() const { return high - low; }
};

/// That of a sine with the same range and total variation. A ramp that is over early only starts the flow, and has
/// none.
double frequency_of(const Signal& signal, double constant_from, double end) {
  const auto over = [&](double from, double to) {
    const SignalRange values(signal, from, to);
    return values.range() > 0 ? std::numbers::pi * values.travel / (values.range() * (to - from)) : 0;
  };
  if (constant_from > end / 2) return std::max(over(0, end), over(end / 2, end));
  const SignalRange early(signal, 0, constant_from);
  return early.travel > 1.5 * early.range() ? over(0, constant_from) : 0;
}

/// Poiseuille's. The width and the length are in cells.
double duct_pressure_drop(const FlowCase& flow, double width, double mean_speed, double length) {
  const double wall_rate = (flow.dimensions() == 2 ? 6 : 8) * mean_speed / (width * flow.units.length);
  return (flow.dimensions() == 2 ? 12 : 32) * flow.units.density * flow.viscosity_at(wall_rate) * mean_speed * length /
         (width * width * flow.units.length);
}

/// If the inlet led into a straight duct as long as the box.
double duct_pressure_drop(const FlowCase& flow, int face, const Sample& inlet, const FaceFlow& through) {
  const double width = flow.dimensions() == 2 ? inlet.cells() : std::sqrt(4 * inlet.cells() / std::numbers::pi);
  return duct_pressure_drop(flow, width, through.gross_flux / inlet.cells(),
                            static_cast<double>(flow.grid.size[face / 2]));
}

/// In a marked narrowing that all of the inflow must pass, with half as much again for its profile. Otherwise 0.
double jet_speed(const FlowCase& flow, int face, const Sample& inlet, const FaceFlow& through,
                 const Geometry& geometry) {
  if (flow.bodies.empty() || !flow.openings.empty()) return 0;
  for (int other = 0; other < 6; ++other) {
    if (other / 2 != face / 2 && is_open(flow.faces[other].kind)) return 0;
  }
  const double section = narrowest_section(flow.grid, face / 2, geometry);
  return section > 0 && 1.5 * section < inlet.cells() ? 1.5 * through.gross_flux / section : 0;
}

void follow(const Signal& signal, const FlowCase& flow, double horizon, FlowScales& scales) {
  const double constant_from = time_of_last_change(signal, flow.passage_time());
  scales.constant_from = std::max(scales.constant_from, constant_from);
  scales.frequency = std::max(scales.frequency, frequency_of(signal, constant_from, horizon));
}

/// The outlets are taken to share the flow by their areas.
void add_given_flow_rates(FlowCase& flow, double horizon, FlowScales& scales) {
  const Units& units = flow.units;
  double gross_flow = 0;
  double outlet_area = 0;
  std::pair<double, const Opening*> largest{};
  for (Opening& opening : flow.openings) {
    const CrossSection& section = *opening.section;
    if (opening.takes_any_flow()) {
      outlet_area += section.area() * units.area();
      continue;
    }
    const SignalRange rates([&](double time) { return opening.drive({time}); }, 0, horizon);
    const double top_rate = std::max(-rates.low, rates.high);
    const double mean_speed = top_rate / (section.area() * units.area());
    gross_flow += top_rate;
    if (top_rate > largest.first) largest = {top_rate, &opening};
    scales.has_inlet = scales.has_inlet || top_rate > 0;
    scales.top_drive_speed = std::max(scales.top_drive_speed, section.top_speed() * mean_speed);
    scales.pressure_range = std::max(scales.pressure_range, duct_pressure_drop(flow, section.diameter(), mean_speed,
                                                                               flow.longest_side() / units.length));
  }
  if (!flow.level_floats() || gross_flow == 0) return;
  scales.top_speed = std::max(scales.top_speed, 2 * gross_flow / outlet_area);
  // A jet through a stenosis, with half as much again for its profile.
  const double bottleneck = bottleneck_behind(*largest.second, flow) * units.area();
  scales.top_speed = std::max(scales.top_speed, 1.5 * largest.first / bottleneck);
}

/// What counts is how they differ from a face's, or else from the first of them. A Windkessel's follows the fluid's.
void add_given_pressures(FlowCase& flow, double horizon, FlowScales& scales) {
  const auto first = std::ranges::find(flow.openings, OpeningKind::pressure, &Opening::kind);
  const auto at = [&](Opening& opening, double time) {
    return opening.drive({time}) - flow.datum.at_start(opening.centre);
  };
  for (Opening& opening : flow.openings) {
    if (opening.kind == OpeningKind::windkessel) {
      const double start = opening.start_pressure - flow.datum.at_start(opening.centre);
      scales.pressure_range = std::max(scales.pressure_range, 2 * std::abs(start));
      scales.is_pushed = scales.is_pushed || first != flow.openings.end() || flow.datum.face;
    }
    if (opening.kind != OpeningKind::pressure) continue;
    const SignalRange values(
        [&](double time) {
          return at(opening, time) - (flow.datum.face ? rise_of_level(flow, time) : at(*first, time));
        },
        0, horizon);
    scales.pressure_range = std::max({scales.pressure_range, -values.low, values.high});
    scales.is_pushed = scales.is_pushed || values.low < 0 || values.high > 0;
  }
}

void add_openings(FlowCase& flow, std::optional<double> end, double horizon, FlowScales& scales) {
  for (Opening& opening : flow.openings) {
    if (opening.kind == OpeningKind::windkessel) {  // which feels the level itself
      follow([&](double time) { return rise_of_level(flow, time); }, flow, horizon, scales);
      continue;
    }
    [[maybe_unused]] const SignalRange checked([&](double time) { return opening.checked_drive(time); }, 0,
                                               end.value_or(0));
    follow([&](double time) { return opening.drive({time}); }, flow, horizon, scales);
  }
  add_given_flow_rates(flow, horizon, scales);
  add_given_pressures(flow, horizon, scales);
  // Without a given flow rate, the reference velocity is most likely the mean of a developed profile.
  for (const Opening& opening : flow.openings) {
    if (!scales.has_inlet && scales.is_pushed)
      scales.top_speed = std::max(scales.top_speed, opening.section->top_speed() * flow.reference_velocity);
  }
}

/// The pressure may have to bear a force across the whole box. Along a periodic axis it can bear only a wave.
void add_varying_force(FlowCase& flow, const Geometry& geometry, std::optional<double> end, double horizon,
                       FlowScales& scales) {
  if (flow.forced_axes.empty()) return;
  const Sample sample = sample_box(flow, geometry);
  if (sample.points.empty()) return;
  const Units& units = flow.units;
  double pressure = 0;
  for (const int axis : flow.forced_axes) {
    CaseFormula& force = flow.varying_force[axis];
    const Point place = strongest_place(force, units, sample, horizon);
    [[maybe_unused]] const SignalRange checked([&](double time) { return force.checked_at(units, place, time); }, 0,
                                               end.value_or(0));
    const Signal signal = [&](double time) { return force.at(units.to_case(place), time); };
    follow(signal, flow, horizon, scales);
    const SignalRange values(signal, 0, horizon);
    const double side = units.max[axis] - units.min[axis];
    const bool is_wave = force.formula.uses(std::string(1, "xyz"[axis]));
    const double reach = !flow.grid.periodic[axis] ? side : is_wave ? side / std::numbers::pi : 0;
    pressure += units.density * std::max(-values.low, values.high) * reach;
  }
  scales.pressure_range = std::max(scales.pressure_range, pressure);
  scales.is_pushed = true;
}

/// A body that swings is a pulse. One that turns evenly is none, since its volume stays where it is.
void add_motion(const Motion& motion, const FlowCase& flow, double horizon, FlowScales& scales) {
  Path path = motion.path;
  const double interval = 1e-6 * horizon;
  const auto add = [&](const Signal& speed) {
    const SignalRange values(speed, 0, horizon);
    if (values.range() > 1e-3 * motion.top_speed && values.travel > 1.5 * values.range())
      scales.frequency = std::max(scales.frequency, frequency_of(speed, horizon, horizon));
  };
  for (int axis = 0; axis < 3; ++axis) {
    add([&](double time) { return path.velocity(time, interval)[axis]; });
    add([&](double time) { return motion.diameter / 2 * path.spin(time)[axis]; });
  }
  const SignalRange travel([&](double time) { return norm(motion.velocity(path, time, interval).linear); }, 0, horizon);
  scales.travel_speed = std::max(scales.travel_speed, travel.high * flow.units.length);
  scales.top_drive_speed = std::max(scales.top_drive_speed, motion.top_speed * flow.units.length);
}

void add_bodies(const FlowCase& flow, double horizon, FlowScales& scales) {
  for (const Body& body : flow.bodies)
    scales.top_drive_speed = std::max(scales.top_drive_speed, rim_speed(body, flow.units));
  for (const Body& body : flow.bodies) {
    if (body.motion && horizon > 0) add_motion(*body.motion, flow, horizon, scales);
  }
}

}  // namespace

// Searches far beyond any end, so that the answer stays when a run is extended.
double time_of_last_change(const Signal& signal, double passage) {
  constexpr double growth = 1.004;
  constexpr int samples = 4600;  // from a thousandth of a passage to 10⁵ of them
  const auto time_of = [&](int n) { return 1e-3 * passage * std::pow(growth, n); };
  std::vector<double> values{signal(0)};
  for (int n = 1; n <= samples; ++n) values.push_back(signal(time_of(n)));
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const double tolerance = 1e-4 * (*highest - *lowest);
  int first_constant = samples + 1;
  while (first_constant > 0 && std::abs(values[first_constant - 1] - values.back()) <= tolerance) --first_constant;
  if (first_constant > samples - 200) return std::numeric_limits<double>::infinity();
  return first_constant == 0 ? 0 : time_of(first_constant);
}

FlowScales estimate_scales(FlowCase flow, const Geometry& geometry, std::optional<double> end) {
  const double horizon = end.value_or(20 * flow.passage_time());
  FlowScales scales{.is_pushed = flow.driving_acceleration != Point{}};
  add_bodies(flow, horizon, scales);
  add_openings(flow, end, horizon, scales);
  add_varying_force(flow, geometry, end, horizon, scales);

  for (int number = 0; number < 6; ++number) {
    Face& face = flow.faces[number];
    if (flow.datum.open_faces[number]) {
      const Signal pressure = [&](double time) { return face_pressure(flow, number, time); };
      const SignalRange values(pressure, 0, horizon);
      scales.pressure_range = std::max({scales.pressure_range, -values.low, values.high});
      scales.is_pushed = scales.is_pushed || values.low < 0 || values.high > 0;
      follow(pressure, flow, horizon, scales);
    } else if (face.kind == FaceKind::velocity || face.kind == FaceKind::moving_wall) {
      const Sample sample = sample_face(flow, number, geometry);
      // Without an end, a formula need not have a value at the horizon.
      const FaceFlow through = measure_face(face, number, sample, flow.units, end.value_or(0));
      const Point place = flow.units.to_case(through.top_speed > 0 || sample.points.empty() ? through.fastest_place
                                                                                            : sample.centroid());
      scales.top_drive_speed = std::max(scales.top_drive_speed, through.top_speed);
      for (int axis = 0; axis < flow.dimensions(); ++axis) {
        const Signal speed = [&](double time) { return face.velocity[axis].at(place, time); };
        const SignalRange values(speed, 0, horizon);
        scales.top_drive_speed = std::max({scales.top_drive_speed, -values.low, values.high});
        if (axis == number / 2 && (through.passes_fluid() || values.range() > 0)) scales.has_inlet = true;
        follow(speed, flow, horizon, scales);
      }
      if (!through.passes_fluid()) continue;
      scales.pressure_range = std::max(scales.pressure_range, duct_pressure_drop(flow, number, sample, through));
      scales.top_speed = std::max(scales.top_speed, jet_speed(flow, number, sample, through, geometry));
    }
  }
  scales.top_speed = std::max({scales.top_speed, scales.top_drive_speed,
                               top_initial_speed(flow, sample_box(flow, geometry)), flow.reference_velocity});
  return scales;
}

}  // namespace tacit::lbm
