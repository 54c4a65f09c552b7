#include "solvers/lbm/results/plots.hpp"

#include "run/plots.hpp"
#include "solvers/lbm/case/motion.hpp"
#include "solvers/lbm/results/throughflow.hpp"

namespace tacit::lbm {
namespace {

using plots::chart;
using plots::feature;
using plots::Names;
using plots::picture;
using plots::with;

constexpr std::size_t most_shown = 6;  // of the bodies, the ports and the probes; the tables have them all

template <class Item>
std::span<const Item> first_few(const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), most_shown));
}

/// A place where fluid enters or leaves. Its results are GROUP.NAME.flow_rate and so on, as are its columns.
struct ShownPort {
  std::string group;
  std::string name;
  bool is_driven;  ///< Its flow is given, and not its pressure.

  std::vector<Json> result(const std::string& key) const { return {group, name, key}; }
  std::string column(const std::string& key) const { return group + "." + name + "." + key; }
};

/// Pressure drops count from the first, which is driven if any is.
std::vector<ShownPort> shown_ports(const FlowCase& flow) {
  std::vector<ShownPort> ports;
  for (const Gauge& gauge : list_gauges(flow)) {
    const bool is_driven = flow.faces[gauge.face].kind == FaceKind::velocity;
    if (!is_driven || flow.scales.has_inlet) ports.push_back({"faces", gauge.name, is_driven});  // and not a lid
  }
  for (const Opening& opening : flow.openings) ports.push_back({"openings", opening.name, !opening.takes_any_flow()});
  std::ranges::stable_sort(ports, std::greater(), &ShownPort::is_driven);
  return ports;
}

using BodyList = std::vector<const Body*>;

/// In cells, and within the box.
surface::Bounds extent_in_box(const FlowCase& flow, const BodyList& some) {
  surface::Bounds extent;
  for (const Body* body : some) extent.include(bodies::bounds(body->shape));
  for (int axis = 0; axis < 3; ++axis) {
    for (Point* corner : {&extent.min, &extent.max})
      (*corner)[axis] = std::clamp((*corner)[axis], 0.0, static_cast<double>(flow.grid.size[axis]));
  }
  return extent;
}

/// As a floor, an orifice plate or a rock does. The fluid cannot go round it.
bool spans_box(const FlowCase& flow, const Body& body) {
  const Point size = extent_in_box(flow, {&body}).size();
  int free_axes = 0;
  for (int axis = 0; axis < flow.dimensions(); ++axis)
    free_axes += size[axis] < 0.95 * static_cast<double>(flow.grid.size[axis]) ? 1 : 0;
  return free_axes <= 1;
}

/// What a case is about.
struct FlowSubject {
  explicit FlowSubject(const FlowCase& flow) : ports(shown_ports(flow)) {
    for (const Body& body : flow.bodies) {
      (body.motion ? moving : body.holds_fluid || spans_box(flow, body) ? walls : obstacles).push_back(&body);
      if (body.holds_fluid) vessels.push_back(&body);
    }
    is_porous = has_permeability(flow) && (vessels.empty() || ports.empty());
    if (is_porous && obstacles.size() > most_shown) {  // the grains of a bed
      walls.insert(walls.end(), obstacles.begin(), obstacles.end());
      obstacles.clear();
    }
    is_closed = ports.size() < 2;
    const bool is_wind_tunnel = !obstacles.empty() && vessels.empty();
    if (is_wind_tunnel || is_closed) ports.clear();
  }

  bool is_rock() const { return is_porous && obstacles.empty(); }

  std::vector<ShownPort> ports;
  BodyList obstacles;  ///< That the fluid flows round.
  BodyList walls;      ///< The other bodies.
  BodyList moving;
  BodyList vessels;  ///< The walls that hold the fluid.
  bool is_porous;
  bool is_closed;  ///< No stream enters and leaves the box.
};

Names components(const std::string& vector, int dimensions) {
  Names names{vector + "_x", vector + "_y", vector + "_z"};
  names.resize(dimensions);
  return names;
}

/// `lattice_unit` is that of the entry's quantity, in the case's units.
Json with_round_off(const FlowCase& flow, double lattice_unit, Json entry) {
  const double round_off = flow.number_type() == NumberType::f64 ? 1e-14 : 1e-8;
  return with(std::move(entry), {{"round_off", round_off * lattice_unit}});
}

Json of_pressure(const FlowCase& flow, Json entry) {
  return with_round_off(flow, flow.units.pressure(), std::move(entry));
}

/// The results at the top of the page, and the charts of their histories.
class Headlines {
 public:
  Headlines(const FlowCase& flow, const FlowSubject& subject) : flow_(flow) {
    for (const Body* body : first_few(subject.moving)) add_moving(*body);
    if (subject.is_rock()) add_medium();
    if (!subject.obstacles.empty()) add_obstacles(first_few(subject.obstacles));
    if (!subject.ports.empty()) add_ports(first_few(subject.ports));
    if (subject.is_porous && !subject.is_rock()) add_medium();
    if (subject.is_closed && !subject.is_porous) add_bulk();
    for (const Body* wall : first_few(subject.walls)) add_torque(*wall);
    for (const Body* vessel : first_few(subject.vessels)) add_wall_stress(*vessel);
    if (!flow.probes.empty()) add_probes(first_few(flow.probes));
  }

  Json features = Json::array();
  Json histories = Json::array();

 private:
  // A run that stops once it is steady shows its last values, since it may not reach the window of the means.
  std::string label(const std::string& name) const { return flow_.steady_distance ? name : "mean " + name; }
  std::string key(const std::string& name) const { return flow_.steady_distance ? name : "mean_" + name; }

  void add_of(const Body& body, const std::string& label, const std::string& key) {
    features.push_back(feature(body.name + ": " + label, {"bodies", body.name, key}));
  }

  /// It is shown only if the body's result `needed` has a value.
  void add_optional(const Body& body, const std::string& label, const std::string& key, const std::string& needed) {
    add_of(body, label, key);
    features.back()["needs"] = Names{"bodies", body.name, needed};
  }

  void add_wall_stress(const Body& body) {
    const std::string key = flow_.mean_fields ? "mean_wall_shear_stress" : "wall_shear_stress";
    add_optional(body, flow_.mean_fields ? "mean wall shear stress" : "wall shear stress at the end", key, key);
  }

  void add_torque(const Body& body) {
    if (body.spin == Point{}) return;
    add_of(body, "torque", "torque");
    const std::string column = body.name + ".torque";
    histories.push_back(
        chart("Torque on " + body.name, flow_.dimensions() == 2 ? Names{column} : components(column, 3)));
  }

  void add_moving(const Body& body) {
    const Path& path = body.motion->path;
    const int dimensions = flow_.dimensions();
    add_of(body, "mean power", "mean_power");
    histories.push_back(chart("Power of " + body.name, {body.name + ".power"}));
    if (path.steady_spin() != Point{}) {
      add_optional(body, "power number", "power_number", "power_number");
      add_of(body, "mean torque", "mean_torque");
      const std::string column = body.name + ".torque";
      histories.push_back(chart("Torque on " + body.name, dimensions == 2 ? Names{column} : components(column, 3)));
    }
    add_of(body, "mean force", "mean_force");
    histories.push_back(chart("Force on " + body.name, components(body.name + ".force", dimensions)));
  }

  void add_obstacles(std::span<const Body* const> obstacles) {
    plots::Curves drags;
    plots::Curves lifts;
    for (const Body* body : obstacles) {
      add_of(*body, label("drag coefficient"), key("drag_coefficient"));
      add_of(*body, label("lift coefficient"), key("lift_coefficient"));
      // Simple shapes shed at one frequency, and a vehicle's wake has none.
      const bool is_simple = flow_.dimensions() == 2 || !std::holds_alternative<Faceted>(body->shape);
      if (is_simple && !flow_.steady_distance) {
        add_optional(*body, "largest lift coefficient", "max_lift_coefficient", "strouhal");
        add_optional(*body, "Strouhal number", "strouhal", "strouhal");
      }
      drags.push_back({body->name + ".drag_coefficient", body->name});
      lifts.push_back({body->name + ".lift_coefficient", body->name});
    }
    histories.push_back(plots::labelled_chart("Drag coefficient", "", drags));
    histories.push_back(plots::labelled_chart("Lift coefficient", "", lifts));
    for (const Body* body : obstacles) add_torque(*body);
  }

  void add_ports(std::span<const ShownPort> ports) {
    const ShownPort& inlet = ports.front();
    plots::Curves rates;
    plots::Curves pressures;
    plots::Curves drops;
    for (const ShownPort& port : ports) {
      features.push_back(feature(port.name + ": " + label("flow rate") + " inward", port.result(key("flow_rate"))));
      rates.push_back({port.column("flow_rate"), port.name});
      pressures.push_back({port.column("pressure"), port.name});
    }
    for (const ShownPort& port : ports.subspan(1)) {
      const std::string way = inlet.name + " to " + port.name;
      features.push_back(with(feature(way + ": " + label("pressure drop"), inlet.result(key("pressure"))),
                              {{"minus", port.result(key("pressure"))}}));
      drops.push_back({port.column("pressure"), way});
    }
    histories.push_back(plots::labelled_chart("Flow rate inward", "", rates));
    histories.push_back(of_pressure(
        flow_, with(plots::labelled_chart("Pressure drop", "", drops), {{"drop_from", inlet.column("pressure")}})));
    if (flow_.scales.frequency > 0 || ports.size() > 2)
      histories.push_back(
          of_pressure(flow_, plots::labelled_chart("Pressure at the inlets and outlets", "", pressures)));
  }

  void add_medium() {
    features.push_back(feature("Porosity", {"porosity"}));
    features.push_back(plots::in_unit("length²", feature("Permeability", {"permeability"})));
    histories.push_back(chart("Superficial velocity", components("mean_velocity", flow_.dimensions())));
  }

  void add_bulk() {
    features.push_back(feature("Kinetic energy", {"kinetic_energy"}));
    features.push_back(feature("Mean velocity", {"mean_velocity"}));
    histories.push_back(chart("Kinetic energy", {"kinetic_energy"}));
    histories.push_back(chart("Mean velocity", components("mean_velocity", flow_.dimensions())));
  }

  void add_probes(std::span<const Probe> probes) {
    Names pressures;
    for (const Probe& probe : probes) {
      features.push_back(feature(probe.name + ": " + label("pressure"), {"probes", probe.name, key("pressure")}));
      histories.push_back(chart("Velocity at " + probe.name, components(probe.name + ".velocity", flow_.dimensions())));
      pressures.push_back(probe.name + ".pressure");
    }
    histories.push_back(of_pressure(flow_, chart("Pressure", pressures)));
  }

  const FlowCase& flow_;
};

Json line_profiles(const FlowCase& flow) {
  Json profiles = Json::array();
  for (const Line& line : flow.lines) {
    profiles.push_back(plots::profile(line.name, line.table(),
                                      flow.dimensions() == 2 ? Names{"x", "y"} : Names{"x", "y", "z"},
                                      {chart("Velocity", components("velocity", flow.dimensions())),
                                       of_pressure(flow, chart("Pressure", {"pressure"}))}));
  }
  return profiles;
}

Json as_list(Point point) { return {point.x, point.y, point.z}; }

/// Between ports the pressure falls, and its zero means nothing.
Json pressure_picture(const FlowCase& flow, const FlowSubject& subject, const std::string& title,
                      const std::string& array) {
  return of_pressure(flow, with(picture(title, array), {{"signed", subject.ports.empty()}}));
}

Json framed_subject(const FlowCase& flow, const FlowSubject& subject) {
  const bool is_fluid = subject.obstacles.empty() || !subject.moving.empty();
  const BodyList& framed = is_fluid ? subject.vessels : subject.obstacles;
  const bool is_periodic = flow.grid.periodic != Vec3<bool>{};  // then a vessel's images may lie anywhere
  const surface::Bounds extent = framed.empty() || (is_fluid && is_periodic)
                                     ? surface::Bounds{{}, to_point(flow.grid.size)}
                                     : extent_in_box(flow, framed).grown(is_fluid ? 2 : 0);
  return {{"is", is_fluid ? "fluid" : "solid"},
          {"min", as_list(flow.units.to_case(extent.min))},
          {"max", as_list(flow.units.to_case(extent.max))},
          {"stream", "velocity"}};
}

Json field_plots(const FlowCase& flow, const FlowOutput& output, const FlowSubject& subject) {
  Json pictures = Json::array();
  if (output.writes("velocity")) pictures.push_back(picture("Speed", "velocity", "magnitude"));
  if (output.writes("vorticity") && !(subject.is_rock() && output.writes("velocity"))) {
    // That of boundary layers dwarfs a wake's.
    const double outliers = subject.obstacles.empty() || flow.dimensions() == 2 ? 0.03 : 0.1;
    pictures.push_back(with_round_off(flow, 1 / flow.units.time,
                                      with(picture("Vorticity", "vorticity", "normal"), {{"outliers", outliers}})));
  }
  if (output.writes("pressure")) pictures.push_back(pressure_picture(flow, subject, "Pressure", "pressure"));
  if (flow.thinning && output.writes("viscosity")) pictures.push_back(picture("Viscosity", "viscosity"));
  Json fields{{"series", "fields/flow.hdf.series"}, {"mask", "solid"}, {"pictures", pictures}};
  if (flow.mean_fields) {
    fields["means"] = Json::array({picture("Speed of the mean flow", "mean_velocity", "magnitude"),
                                   pressure_picture(flow, subject, "Mean pressure", "mean_pressure")});
  }
  if (subject.moving.size() < flow.bodies.size()) fields["subject"] = framed_subject(flow, subject);
  return fields;
}

/// Away from the floor, if just one face along the stream is a wall. Otherwise the way of the lift.
Point upward(const FlowCase& flow) {
  const auto has_wall = [&](int axis, bool high) { return is_wall(flow.faces[face_number(axis, high)].kind); };
  for (int axis = 0; axis < 3; ++axis) {
    if (flow.drag_axis[axis] == 0 && has_wall(axis, false) && !has_wall(axis, true))
      return to_point(outward_of(face_number(axis, true)));
  }
  return flow.lift_axis;
}

/// From ahead, from behind on the other side, and from below.
Json oblique_views(const FlowCase& flow, std::size_t count) {
  const Point up = upward(flow);
  const Point side = cross(flow.drag_axis, up);
  Json views = Json::array();
  for (const Point from : {Point{-0.8, 1, 0.55}, Point{0.8, -1, 0.55}, Point{0.5, 1, -0.7}}) {
    if (views.size() == count) break;
    views.push_back({{"from", as_list(from.x * flow.drag_axis + from.y * side + from.z * up)}, {"up", as_list(up)}});
  }
  return views;
}

Json scene_of(const FlowOutput& output, const BodyList& some, const Json& pictures) {
  Names files;
  for (const Body* body : output.has_surface_files ? some : BodyList()) files.push_back(surface_file(*body));
  const std::string title = some.size() == 1 ? some.front()->name : std::to_string(some.size()) + " bodies";
  return {{"title", title}, {"files", files}, {"pictures", pictures}};
}

Json with_mean(Json entry) {
  entry["mean_array"] = "mean_" + entry["array"].get<std::string>();
  return entry;
}

/// The obstacles are one scene, and the walls that would hide them another.
Json surface_plots(const FlowCase& flow, const FlowOutput& output, const FlowSubject& subject) {
  // Leading edges and throats would take all the colours, but in a vessel the peaks are what is sought.
  const Json shear = with(with_mean(of_pressure(flow, picture("wall shear stress", "wall_shear_stress", "magnitude"))),
                          {{"outliers", subject.vessels.empty() ? 0.1 : 0.005}});
  const Json pressure = pressure_picture(flow, subject, "pressure", "pressure");
  const Json on_obstacles{with_mean(picture("pressure coefficient", "pressure_coefficient")), shear};
  const Json on_walls{with_mean(pressure), shear};
  Json scenes = Json::array();
  if (flow.dimensions() == 2) {
    for (const Body* body : first_few(subject.obstacles)) scenes.push_back(scene_of(output, {body}, on_obstacles));
    if (!subject.walls.empty() && !subject.is_rock()) scenes.push_back(scene_of(output, subject.walls, on_walls));
    return scenes;
  }
  if (!subject.obstacles.empty())
    scenes.push_back(with(scene_of(output, subject.obstacles, on_obstacles), {{"views", oblique_views(flow, 3)}}));
  if (!subject.walls.empty()) {
    scenes.push_back(scene_of(output, subject.walls, on_walls));
    if (subject.vessels.empty()) scenes.back()["views"] = oblique_views(flow, 1);
  }
  if (scenes.empty()) return scenes;
  Json& in_cells = scenes.front()["cell_pictures"] = Json::array();
  if (output.writes("pressure")) in_cells.push_back(pressure);
  if (output.writes("velocity"))
    in_cells.push_back(with(picture("speed in the outermost cells", "velocity", "magnitude"), {{"outliers", 0.1}}));
  return scenes;
}

}  // namespace

Json list_plots(const FlowCase& flow, const FlowOutput& output) {
  const FlowSubject subject(flow);
  const Headlines headlines(flow, subject);
  return {{"headline", headlines.features},
          {"histories", headlines.histories},
          {"start_up", subject.obstacles.empty() ? 0.1 : 0.25},  // sound rings long in a tunnel
          {"surfaces", surface_plots(flow, output, subject)},
          {"fields", field_plots(flow, output, subject)},
          {"profiles", line_profiles(flow)}};
}

}  // namespace tacit::lbm
