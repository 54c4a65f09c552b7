#include "solvers/lbm/case/buoyancy.hpp"

#include <numbers>

#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {
namespace {

Point box_sides(const FlowCase& flow) { return flow.units.length * to_point(flow.grid.size); }

/// What a boundary's formula gives at these places, from the start to ever later times.
std::vector<double> tried_values(CaseFormula formula, std::span<const Point> places, const FlowCase& flow) {
  std::vector<double> values;
  const int times = formula.formula.uses("t") ? 48 : 1;
  const std::size_t spacing = 1 + places.size() / 509;
  for (std::size_t n = 0; n < places.size(); n += spacing) {
    for (int k = 0; k < times; ++k) {
      const double time = k == 0 ? 0 : flow.passage_time() * std::pow(0.7, k - 1);
      if (const double value = formula.at(flow.units.to_case(places[n]), time); std::isfinite(value))
        values.push_back(value);
    }
  }
  return values;
}

/// Of a body, within the box and in cells.
surface::Bounds extent_within_box(const Body& body, const FlowCase& flow) {
  surface::Bounds extent = bodies::bounds(body.shape);
  for (int axis = 0; axis < 3; ++axis) {
    for (Point* corner : {&extent.min, &extent.max})
      (*corner)[axis] = std::clamp((*corner)[axis], 0.0, static_cast<double>(flow.grid.size[axis]));
  }
  return extent;
}

std::vector<Point> places_on(int boundary, const FlowCase& flow, const Geometry& geometry) {
  if (boundary < 6) return sample_face(flow, boundary, geometry).points;
  const int body = boundary - boundary_of_body(flow, 0);
  if (body < 0) return flow.openings[boundary - 6].section->wetted_points();
  const surface::Bounds extent = extent_within_box(flow.bodies[body], flow);
  std::vector<Point> places;
  for (int face = 0; face < 2 * flow.dimensions(); ++face)
    places.emplace_back(extent.centre())[face / 2] = (face % 2 == 0 ? extent.min : extent.max)[face / 2];
  return places;
}

/// The flux through the surface of its bounding box, if a body filled that.
double flux_of_source(const Body& body, double source, const FlowCase& flow) {
  const Point size = flow.units.length * extent_within_box(body, flow).size();
  double area_per_volume = 0;
  for (int axis = 0; axis < flow.dimensions(); ++axis) area_per_volume += 2 / size[axis];
  return std::abs(source) / area_per_volume;
}

/// A heat flux warms a wall by q H/(k Nu), with Nu = 0.6 Ra*^(1/5) on a vertical plate (Vliet and Liu 1969).
double range_of_temperature(const Scalar& heat, double lift, double height, const FlowCase& flow,
                            const Geometry& geometry) {
  std::vector<double> values = tried_values(heat.initial, sample_box(flow, geometry).points, flow);
  double flux = 0;
  for (int number = 0; number < std::ssize(heat.boundaries); ++number) {
    const auto& [value, given_flux] = heat.boundaries[number];
    if (!value && !given_flux) continue;
    for (const double tried : tried_values(value ? *value : *given_flux, places_on(number, flow, geometry), flow))
      value ? values.push_back(tried) : static_cast<void>(flux = std::max(flux, std::abs(tried)));
  }
  for (int body = 0; body < std::ssize(flow.bodies); ++body) {
    if (heat.conducts(body))
      flux = std::max(flux, flux_of_source(flow.bodies[body], heat.conductors[body]->source, flow));
  }
  const double conducted = flux * height / (heat.diffusivity * heat.capacity);
  const double rayleigh = lift * conducted * std::pow(height, 3) / (flow.viscosity * heat.diffusivity);
  const double given = values.empty() ? 0 : std::ranges::max(values) - std::ranges::min(values);
  return given + conducted / std::max(1.0, 0.6 * std::pow(rayleigh, 0.2));
}

/// Free fall through the box, of which a closed one reaches half, and a viscous fluid less.
double buoyant_speed(const Scalar& heat, Point per_degree, const FlowCase& flow, const Geometry& geometry) {
  const double lift = norm(per_degree);
  double height = 0;
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    const double side = flow.grid.periodic[axis] ? flow.longest_side() : box_sides(flow)[axis];
    height += std::abs(per_degree[axis]) / lift * side;
  }
  const double acceleration = lift * range_of_temperature(heat, lift, height, flow, geometry);
  const bool has_way_out = std::ranges::any_of(flow.faces, is_open, &Face::kind) || !flow.openings.empty();
  const double falling = std::sqrt(acceleration * height / std::max(flow.viscosity / heat.diffusivity, 1.0));
  return std::min(has_way_out ? falling : falling / 2, acceleration * height * height / (50 * flow.viscosity));
}

/// The median over a layer, so that a warm bubble does not count.
double initial_at_height(CaseFormula& initial, int axis, double height, const FlowCase& flow) {
  constexpr int count = 9;
  std::vector<double> values;
  for (int n = 0; n < count; ++n) {
    Point place = to_point(flow.grid.size);
    place[axis] = height;
    place[(axis + 1) % 3] *= (n + 0.5) / count;
    place[(axis + 2) % 3] *= (4 * n % count + 0.5) / count;
    if (const double value = initial.at(flow.units.to_case(place), 0); std::isfinite(value)) values.push_back(value);
  }
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

/// That of the surroundings, if an open face gives it, and otherwise that of the start.
std::vector<double> neutral_temperatures(const Scalar& heat, const Buoyancy& buoyancy, const FlowCase& flow) {
  CaseFormula source = heat.initial;
  for (int face = 0; face < 6; ++face) {
    const std::optional<CaseFormula>& given = heat.boundaries[face].value;
    if (is_open(flow.faces[face].kind) && given && given->formula.constant() && source.formula.constant())
      source = *given;
  }
  const int axis = buoyancy.axis;
  const bool has_layers = norm(buoyancy.per_degree) == std::abs(buoyancy.per_degree[axis]) && !flow.grid.periodic[axis];
  const Index halves = flow.grid.size[axis] << (flow.finest_level() + 1);
  std::vector<double> neutral(halves + 1,
                              initial_at_height(source, axis, static_cast<double>(flow.grid.size[axis]) / 2, flow));
  for (Index n = 0; has_layers && !source.formula.constant() && n <= halves; ++n)
    neutral[n] = initial_at_height(source, axis, std::ldexp(n, -flow.finest_level() - 1), flow);
  return neutral;
}

double middle_of(const std::vector<double>& values) { return values[values.size() / 2]; }

void add_layers(const Buoyancy& buoyancy, FlowCase& flow) {
  const std::vector<double>& neutral = buoyancy.neutral;
  if (std::ranges::min(neutral) == std::ranges::max(neutral)) return;
  PressureDatum::Layers& layers = flow.datum.layers;
  layers = {buoyancy.axis, std::ldexp(1, -flow.finest_level() - 1), {0}};
  const double factor = flow.units.density * buoyancy.per_degree[buoyancy.axis] * layers.spacing * flow.units.length;
  for (std::size_t n = 1; n < neutral.size(); ++n)
    layers.pressures.push_back(layers.pressures.back() +
                               factor * ((neutral[n - 1] + neutral[n]) / 2 - middle_of(neutral)));
}

void level_openings(Point weight, FlowCase& flow) {
  const auto first = std::ranges::find(flow.openings, OpeningKind::pressure, &Opening::kind);
  if (first == flow.openings.end()) return;
  const Point anchor = flow.datum.face ? flow.datum.anchor : first->centre;
  const std::optional<double> level = flow.datum.face ? flow.datum.level : first->drive.constant();
  for (Opening& opening : flow.openings) {
    if (opening.kind != OpeningKind::pressure || !level || opening.drive.constant() != level) continue;
    for (int axis = 0; axis < 3; ++axis) opening.centre[axis] = (weight[axis] != 0 ? anchor : opening.centre)[axis];
  }
}

}  // namespace

double default_reference_length(const FlowCase& flow) {
  const Point sides = box_sides(flow);
  double shortest = flow.longest_side();
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    if (!flow.grid.periodic[axis]) shortest = std::min(shortest, sides[axis]);
  }
  return shortest;
}

double conduction_speed(const Setting& fluid, double length) {
  return fluid["conductivity"].positive() /
         (fluid["density"].positive(1) * fluid["specific_heat"].positive(1) * length);
}

Point read_buoyancy(const CaseFile& file, Point gravity, const Geometry& geometry, Scalars& scalars, FlowCase& flow) {
  const Scalar& heat = scalars.all.front();
  const Setting expansion = file["fluid"]["expansion"];
  if (expansion.number(0) == 0) return gravity;
  if (!flow.forced_axes.empty())
    expansion.refuse("needs a constant gravity, but fluid.acceleration has a formula; make that constant");
  if (gravity == Point{}) return gravity;

  Buoyancy& buoyancy = scalars.buoyancy.emplace(Buoyancy{-expansion.number() * gravity});
  bool is_endless = true;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(gravity[axis]) > std::abs(gravity[buoyancy.axis])) buoyancy.axis = axis;
    is_endless = is_endless && (gravity[axis] == 0 || flow.grid.periodic[axis]);
  }
  buoyancy.neutral = neutral_temperatures(heat, buoyancy, flow);
  if (is_endless && file["fluid"]["reference_temperature"]) std::ranges::fill(buoyancy.neutral, heat.zero);
  buoyancy.speed = buoyant_speed(heat, buoyancy.per_degree, flow, geometry);
  flow.buoyancy_axis = 1 / norm(buoyancy.per_degree) * buoyancy.per_degree;
  if (!file["reference"]["velocity"]) flow.reference_velocity = std::max(flow.reference_velocity, buoyancy.speed);
  flow.viscosity = flow.viscosity_at(flow.reference_velocity / flow.reference_length);
  // In an endless shaft, a pressure that is not periodic bears the fluid's weight.
  return is_endless ? Point{} : gravity + (middle_of(buoyancy.neutral) - heat.zero) * buoyancy.per_degree;
}

void surround_with_ambient(Point weight, FlowCase& flow) {
  PressureDatum& datum = flow.datum;
  add_layers(*flow.scalars->buoyancy, flow);
  const auto is_ambient = [&](int face) { return flow.faces[face].pressure.formula.constant() == datum.level; };
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    if (flow.buoyancy_axis[axis] == 0 || flow.grid.periodic[axis]) continue;
    for (int face = 0; face < 6; ++face) {
      if (datum.open_faces[face] && is_ambient(face)) (*datum.open_faces[face])[axis] = datum.anchor[axis];
    }
    if (is_ambient(face_number(axis, false)) && is_ambient(face_number(axis, true)))
      datum.gradient[axis] = flow.units.density * weight[axis] * flow.units.length;
  }
  level_openings(flow.buoyancy_axis, flow);
}

void add_scalar_scales(const Setting& reference, FlowCase& flow) {
  FlowScales& scales = flow.scales;
  const bool is_driven_otherwise = scales.is_pushed || scales.top_drive_speed > 2 * flow.reference_velocity;
  if (flow.scalars && !reference["velocity"] && !flow.has_moving_bodies() && is_driven_otherwise)
    reference["velocity"].refuse("is needed where more than buoyancy drives the flow; give a typical speed");
  if (!flow.is_buoyant()) return;
  scales.is_natural_convection = !scales.is_pushed && scales.top_drive_speed == 0;
  scales.top_speed = std::max(scales.top_speed, flow.scalars->buoyancy->speed);
  scales.is_pushed = true;
}

double last_change_at_boundaries(const Scalar& scalar, const FlowCase& flow) {
  double last = 0;
  for (int number = 0; number < std::ssize(scalar.boundaries); ++number) {
    const auto& [value, flux] = scalar.boundaries[number];
    std::optional<CaseFormula> given = value ? value : flux;
    if (!given || !given->formula.uses("t")) continue;
    const std::vector<Point> places = places_on(number, flow, flow.geometry());
    for (std::size_t n = 0; n < places.size(); n += 1 + places.size() / 23) {
      const Signal signal = [&](double time) { return given->at(flow.units.to_case(places[n]), time); };
      last = std::max(last, time_of_last_change(signal, flow.passage_time()));
    }
  }
  return last;
}

bool may_move(const FlowCase& flow) {
  const auto is_zero = [](const CaseFormula& source) { return source.formula.constant() == 0.0; };
  return flow.scales.is_pushed || flow.scales.top_drive_speed > 0 || !flow.initial_pressure.formula.constant() ||
         !std::ranges::all_of(flow.initial_velocity, is_zero);
}

}  // namespace tacit::lbm
