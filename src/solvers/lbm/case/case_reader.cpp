#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "solvers/lbm/case/body_reader.hpp"
#include "solvers/lbm/case/buoyancy.hpp"
#include "solvers/lbm/case/domain_reader.hpp"
#include "solvers/lbm/case/flow_case.hpp"
#include "solvers/lbm/case/lattice_choice.hpp"
#include "solvers/lbm/case/motion_reader.hpp"
#include "solvers/lbm/case/opening_reader.hpp"
#include "solvers/lbm/case/opening_start.hpp"
#include "solvers/lbm/case/scalar_reader.hpp"
#include "solvers/lbm/case/turbulence.hpp"
#include "solvers/lbm/case/varying_force.hpp"

namespace tacit::lbm {
namespace {

const std::vector<std::string> axis_names{"x", "y", "z"};

CaseFormula read_formula(const Setting& setting) {
  return {setting ? setting.formula({"x", "y", "z", "t"}) : Formula(0), setting};
}

std::array<CaseFormula, 3> read_formulas(const Setting& vector, int dimensions) {
  std::array<CaseFormula, 3> components;
  for (int axis = 0; const Setting& item : vector.items(dimensions)) components[axis++] = read_formula(item);
  return components;
}

void read_reference(const Setting& reference, const Setting& fluid, std::optional<double> end, FlowCase& flow) {
  const int dimensions = flow.dimensions();
  ReferenceScales usual = reference_of_motion(reference, flow, end);
  if (fluid["conductivity"] && !usual.velocity) {
    usual.length = reference["length"].positive(default_reference_length(flow));
    usual.velocity = conduction_speed(fluid, *usual.length);
  }
  flow.reference_velocity = reference["velocity"].positive(usual.velocity);
  flow.reference_length = reference["length"].positive(usual.length);
  flow.reference_area = reference["area"].positive(std::pow(flow.reference_length, dimensions - 1));
  const Setting drag = reference["drag_axis"];
  const Setting lift = reference["lift_axis"];
  flow.drag_axis = drag ? read_axis(drag, dimensions) : Point{1, 0, 0};
  flow.lift_axis = lift ? read_axis(lift, dimensions) : Point{0, 1, 0};
  if (norm(cross(flow.drag_axis, flow.lift_axis)) < 1e-6)
    (lift ? lift : drag).refuse("makes drag and lift the same; set reference.lift_axis across reference.drag_axis");
}

void read_collision(const Setting& lattice, FlowCase& flow) {
  const int dimensions = flow.dimensions();
  const int stencil = lattice["stencil"].choice<int>({{"D2Q9", 9}, {"D3Q19", 19}, {"D3Q27", 27}}, 0);
  if (stencil != 0 && dimensions_of(stencil) != dimensions) {
    lattice["stencil"].refuse(fmt::format("does not fit a box of {} dimensions; use {}", dimensions,
                                          dimensions == 2 ? R"("D2Q9")" : R"("D3Q19" or "D3Q27")"));
  }
  Relaxation& relaxation = flow.relaxation;
  relaxation.collision = lattice["collision"].choice<Collision>(
      {{"trt", Collision::trt}, {"srt", Collision::srt}, {"cumulant", Collision::cumulant}},
      stencil == 19 ? Collision::trt : choose_collision(flow.cell_reynolds()));
  const bool is_cumulant = relaxation.collision == Collision::cumulant;
  if (is_cumulant && stencil == 19) lattice["stencil"].refuse(R"(does not fit the cumulant collision; use "D3Q27")");
  flow.q = dimensions == 2 ? 9 : is_cumulant || stencil == 27 ? 27 : 19;
}

void read_time_step(const CaseFile& file, std::optional<double> end, FlowCase& flow) {
  const Setting velocity = file["lattice"]["velocity"];
  const StepChoice step = velocity ? StepChoice{velocity.positive(), "lattice.velocity"} : choose_step(flow, end);
  if (step.lattice_velocity > 0.3)
    velocity.refuse("is too near the lattice's speed of sound, 0.577; remove it, and the time step is chosen");
  flow.lattice_velocity = step.lattice_velocity;
  flow.step_set_by = step.reason;
  Units& units = flow.units;
  units.time = flow.lattice_velocity * units.length / flow.reference_velocity;
  if (!std::isnormal(units.time) || !std::isnormal(units.force())) {
    file["reference"]["velocity"].refuse("gives a time step or forces beyond the range of numbers; choose other units");
  }
  flow.relaxation.time = 0.5 + 3 * flow.viscosity / units.velocity() / units.length;
  flow.relaxation.acceleration = units.time / units.velocity() * flow.driving_acceleration;
}

void check_relaxation_time(const Setting& viscosity, const FlowCase& flow) {
  const double excess = 3 * flow.viscosity / flow.units.velocity() / flow.units.length;  // τ − ½
  const double rate = 1 / (0.5 + excess * (flow.least_viscosity(0) / flow.viscosity));
  // The table of a shear-thinning fluid is in single precision. Among large eddies, only the wall law needs the
  // viscosity.
  const bool is_lost =
      (flow.execution.precision == Precision::f64 && !flow.thinning ? rate : static_cast<float>(rate)) >= 2;
  if (is_lost && !(flow.is_large_eddy_simulation() && flow.reynolds() < 1e12))
    viscosity.refuse("leaves the relaxation time at 0.5 in this precision; raise it, or lower domain.cell_size");
  if (!(excess * (flow.viscosity_at(0) / flow.viscosity) < 1e6))
    viscosity.refuse("gives a relaxation time above a million steps; check its unit, or remove lattice.velocity");
}

void read_fluid(const Setting& fluid, FlowCase& flow) {
  flow.units.density = fluid["density"].positive(1);
  flow.viscosity = fluid["viscosity"].positive();
  if (const Setting law = fluid["shear_thinning"]) flow.thinning = read_shear_thinning(law, flow.viscosity);
  flow.viscosity = flow.viscosity_at(flow.reference_velocity / flow.reference_length);
}

/// That of a given flow rate is its mean weighted by itself, so that the fluid's profile is right when most of it
/// passes. The span is not the run's, so that the answer stays when a run is extended.
double typical_speed(Opening& opening, const FlowCase& flow) {
  if (opening.takes_any_flow()) return flow.reference_velocity;
  constexpr int samples = 4099;  // a prime, so that round periods do not alias
  double sum = 0;
  double squares = 0;
  for (int n = 0; n < samples; ++n) {
    const double rate = std::abs(opening.drive({1000 * flow.passage_time() * n / samples}));
    if (!std::isfinite(rate)) continue;
    sum += rate;
    squares += rate * rate;
  }
  return squares > 0 ? squares / sum / (opening.section->area() * flow.units.area()) : flow.reference_velocity;
}

void develop_thinning_flow(FlowCase& flow) {
  for (Opening& opening : flow.openings) {
    const double friction = opening.section->friction() / (flow.units.length * flow.units.length);
    if (friction == 0) continue;
    opening.duct = std::make_shared<ThinningDuct>(*flow.thinning, opening.section->top_speed(), friction);
    opening.typical_speed = typical_speed(opening, flow);
  }
}

/// Works out what the lattice is chosen by.
void derive_scales(const CaseFile& file, std::optional<double> end, FlowCase& flow) {
  const Geometry geometry = flow.geometry();
  Point given = read_acceleration(file["fluid"]["acceleration"], flow);
  if (const std::shared_ptr<Scalars> scalars = read_scalars(file, flow)) {
    flow.scalars = scalars;
    given = read_buoyancy(file, given, geometry, *scalars, flow);
  }
  flow.datum = choose_datum(flow, given, geometry);
  if (flow.is_buoyant()) surround_with_ambient(given, flow);
  start_openings(flow, geometry);
  if (flow.thinning) develop_thinning_flow(flow);
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    const double rest = given[axis] - flow.datum.gradient[axis] / (flow.units.density * flow.units.length);
    flow.driving_acceleration[axis] = std::abs(rest) > 1e-12 * std::abs(given[axis]) ? rest : 0;
  }
  flow.scales = estimate_scales(flow, geometry, end);
  add_scalar_scales(file["reference"], flow);
  // Between two outlets even a gradient drives a flow.
  const auto open_faces =
      std::ranges::count_if(flow.datum.open_faces, [](const auto& face) { return face.has_value(); });
  flow.starts_from_potential = !flow.forced_axes.empty() && flow.initial_pressure.formula.constant() &&
                               open_faces < 2 && !flow.level_floats() &&
                               has_potential(flow, sample_box(flow, geometry));
  // Up to this, viscosity leaves no eddy that would trouble an outflow face.
  constexpr double resolved_cell_reynolds = 2.0001;
  if (flow.cell_reynolds() > resolved_cell_reynolds) return;
  for (Face& face : flow.faces) face.sponge = 0;
}

Face read_face(const Setting& setting, const Units& units, double depth) {
  const int dimensions = units.dimensions;
  Face face{.setting = setting};
  face.kind = read_face_type(setting);
  if (is_open(face.kind)) face.pressure = read_formula(setting["pressure"]);
  if (face.kind == FaceKind::outflow) {
    face.sponge = setting["sponge"].not_negative(depth / 10) / units.length;
    if (face.sponge * units.length > depth * (1 + 1e-9))
      setting["sponge"].refuse(fmt::format("is thicker than the box, which measures {:.6g}; lower it", depth));
  }
  if (face.kind == FaceKind::velocity || (face.kind == FaceKind::wall && setting["velocity"])) {
    face.velocity = read_formulas(setting["velocity"], dimensions);
    const auto is_zero = [](const CaseFormula& component) { return component.formula.constant() == 0.0; };
    if (face.kind == FaceKind::wall && !std::all_of(face.velocity.begin(), face.velocity.end(), is_zero))
      face.kind = FaceKind::moving_wall;
  }
  return face;
}

void read_faces(const Setting& boundary, FlowCase& flow) {
  for (int number = 0; number < 6; ++number) {
    const Setting face = boundary[face_names[number]];
    const int axis = number / 2;
    if (axis >= flow.dimensions()) {
      if (face) face.refuse("is no face of a box of two dimensions; remove it");
    } else if (flow.grid.periodic[axis]) {
      if (face)
        face.refuse(
            fmt::format("is a periodic face; remove it, or take \"{}\" out of domain.periodic", axis_names[axis]));
    } else {
      flow.faces[number] = read_face(face, flow.units, flow.units.max[axis] - flow.units.min[axis]);
    }
  }
}

Point read_position_in_box(const Setting& setting, const FlowCase& flow) {
  Point cells = read_position(setting, flow.units);
  const Point size = to_point(flow.grid.size);
  for (int axis = 0; axis < 3; ++axis) {
    const double inside = std::clamp(cells[axis], 0.0, size[axis]);
    if (std::abs(cells[axis] - inside) > 1e-6 * size[axis]) {
      setting.refuse(fmt::format("lies outside the box; keep {} between {} and {}", axis_names[axis],
                                 flow.units.min[axis], flow.units.max[axis]));
    }
    cells[axis] = inside;
  }
  return cells;
}

/// Some file systems ignore letter case, so names must differ in more.
std::string read_new_name(const Setting& entry, std::set<std::string>& taken) {
  std::string name = entry["name"].name();
  if (!taken.insert(lower_case(name)).second) entry["name"].refuse("is used twice; give each a name of its own");
  return name;
}

Refinement read_refinement(const Setting& setting, const FlowCase& flow) {
  constexpr Index deepest_level = 12;
  Refinement refinement{.level = static_cast<int>(setting["level"].integer(1, deepest_level)), .setting = setting};
  const Index3 size = flow.grid.size;
  if (std::max({size.x, size.y, size.z}) << refinement.level > most_cells_per_axis)
    setting["level"].refuse("gives more than a billion cells along an axis; lower it");
  if (setting["body"]) {
    std::vector<std::string> names;
    for (const Body& body : flow.bodies) names.push_back(body.name);
    if (names.empty()) setting["body"].refuse("names a body, but the case has none; add it, or give min and max");
    refinement.body = static_cast<int>(setting["body"].choose(names));
    refinement.distance = setting["distance"].not_negative() / flow.units.length;
    return refinement;
  }
  if (!setting["min"] && !setting["max"]) setting.refuse("names no place; give min and max, or body and distance");
  Cuboid& box = refinement.box;
  box = {read_position(setting["min"], flow.units), read_position(setting["max"], flow.units)};
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    if (box.max[axis] <= box.min[axis])
      setting["max"].refuse(fmt::format("is not above min along {}; raise it", axis_names[axis]));
    if (box.max[axis] < 1e-6 || box.min[axis] > to_point(size)[axis] - 1e-6)
      setting.refuse(fmt::format("lies outside the box along {}; move it, or remove it", axis_names[axis]));
  }
  return refinement;
}

void read_lists(const CaseFile& file, FlowCase& flow) {
  std::set<std::string> column_names;
  if (std::ssize(file["body"].items()) > most_bodies)
    file["body"].refuse(fmt::format("has more than {} entries; join them in an STL file", most_bodies));
  for (const Setting& body : file["body"].items())
    flow.bodies.push_back(read_body(body, read_new_name(body, column_names), flow));
  for (const Setting& probe : file["probe"].items()) {
    flow.probes.push_back({read_new_name(probe, column_names), read_position_in_box(probe["at"], flow), probe["at"]});
  }
  std::set<std::string> opening_names;
  for (Opening& opening : flow.openings) opening.name = read_new_name(opening.setting, opening_names);
  std::set<std::string> file_names;
  for (const Setting& line : file["line"].items()) {
    flow.lines.push_back({read_new_name(line, file_names), read_position_in_box(line["from"], flow),
                          read_position_in_box(line["to"], flow), line["points"].integer(2, 100'000, 101)});
  }
}

}  // namespace

std::string Units::describe(Point cells) const {
  const Point position = to_case(cells);
  return fmt::format("({:.5g}, {:.5g}{})", position.x, position.y,
                     dimensions == 3 ? fmt::format(", {:.5g}", position.z) : "");
}

double CaseFormula::checked_at(const Units& units, Point cells, double time) {
  const double value = at(units.to_case(cells), time);
  if (!std::isfinite(value)) {
    setting.refuse(
        fmt::format("gives {} at {} and t = {:.5g}; look for a division by zero or the root of a negative number",
                    std::isnan(value) ? "NaN" : "infinity", units.describe(cells), time));
  }
  return value;
}

std::vector<std::string> case_keys() {
  KeyTables tables{
      {"domain", {"min", "max", "cell_size", "periodic", "block_cells"}},
      {"fluid", {"density", "viscosity", "acceleration"}},
      {"fluid.shear_thinning", {"time_constant", "power_index", "yasuda_exponent", "high_shear_viscosity"}},
      {"reference", {"velocity", "length", "area", "drag_axis", "lift_axis"}},
      {"lattice", {"stencil", "collision", "velocity", "smagorinsky", "wall_model"}},
      {"initial", {"velocity", "pressure", "turbulence_intensity", "turbulence_length"}},
      {"body", body_keys()},
      {"opening", opening_keys()},
      {"probe", {"name", "at"}},
      {"line", {"name", "from", "to", "points"}},
      {"refine", {"level", "min", "max", "body", "distance"}},
      {"output", {"mean_fields"}},
      {"time", {"steady"}}};
  for (const std::string& face : face_names)
    tables.push_back(
        {"boundary." + face, {"type", "velocity", "pressure", "sponge", "turbulence_intensity", "turbulence_length"}});
  return dotted(tables);
}

FlowCase read_flow_case(const CaseFile& file, const RunSettings& settings) {
  FlowCase flow{};
  flow.execution = settings;
  const std::shared_ptr<const void> images = read_domain(file, flow);
  if (const Setting velocity = file["initial"]["velocity"])
    flow.initial_velocity = read_formulas(velocity, flow.dimensions());
  flow.initial_pressure = read_formula(file["initial"]["pressure"]);
  read_faces(file["boundary"], flow);
  flow.openings = list_openings(file);
  read_lists(file, flow);
  for (const Setting& refine : file["refine"].items()) flow.refinements.push_back(read_refinement(refine, flow));
  flow.mean_fields = file["output"]["mean_fields"].flag(false);
  if (const Setting steady = file["time"]["steady"]) flow.steady_distance = steady.positive();
  const std::optional<double> end =
      file["time"]["end"] ? std::optional(file["time"]["end"].not_negative()) : std::nullopt;
  read_reference(file["reference"], file["fluid"], end, flow);
  read_fluid(file["fluid"], flow);
  read_openings(flow);
  measure_motion(flow, end);
  derive_scales(file, end, flow);
  read_collision(file["lattice"], flow);
  read_time_step(file, end, flow);
  read_turbulence_model(file["lattice"], flow);
  check_relaxation_time(file["fluid"]["viscosity"], flow);
  read_synthetic_turbulence(file["initial"], flow);
  flow.timetable = read_timetable(file, flow.units.time);
  trace_motion(file, flow);
  return flow;
}

}  // namespace tacit::lbm
