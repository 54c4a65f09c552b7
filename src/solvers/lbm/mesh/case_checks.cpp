#include "solvers/lbm/mesh/case_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>

#include "core/box_tree.hpp"
#include "core/text.hpp"
#include "geometry/bodies/fluid_components.hpp"
#include "solvers/lbm/case/faceted_body.hpp"
#include "solvers/lbm/case/lattice_choice.hpp"
#include "solvers/lbm/case/motion.hpp"
#include "solvers/lbm/case/motion_reader.hpp"
#include "solvers/lbm/case/sample.hpp"
#include "solvers/lbm/case/scalars.hpp"
#include "solvers/lbm/case/spin.hpp"
#include "solvers/lbm/mesh/faces.hpp"
#include "solvers/lbm/mesh/interpolation.hpp"
#include "solvers/lbm/mesh/motion_checks.hpp"
#include "solvers/lbm/mesh/opening_checks.hpp"

namespace tacit::lbm {
namespace {

using bodies::FluidComponent;

/// Whether a cell within a link's length of the surface of `body` passes the test. Halves the box to find them.
bool any_cell_near(const Geometry& body, const Box& box, const std::function<bool(Index3)>& test) {
  const Point size = to_point(box.size());
  const double distance = body.distance(to_point(box.lo) + 0.5 * size);
  if (std::abs(distance) > norm(size) / 2 + Geometry::link_reach) return false;
  if (box.volume() == 1) return test(box.lo);
  const int axis = longest_axis(box);
  const Index middle = (box.lo[axis] + box.hi[axis]) / 2;
  return any_cell_near(body, box.with(axis, box.lo[axis], middle), test) ||
         any_cell_near(body, box.with(axis, middle, box.hi[axis]), test);
}

[[noreturn]] void refuse_unresolved(const Body& body, bool fills_box, const FlowCase& flow) {
  const std::string problem =
      fills_box ? "cuts no link, since it leaves no fluid; " : "cuts no link, so the flow would not notice it; ";
  if (const auto* mesh = std::get_if<Faceted>(&body.shape))
    body.setting.refuse(problem + advice_on_placement(*mesh, body.setting, flow));
  body.setting.refuse(problem + (fills_box ? "check its size, its unit and its key `inside`"
                                           : "move it into the box, or lower domain.cell_size"));
}

/// Whether the body cuts a link of any level, when it stands alone or among the others.
bool cuts_a_link(int body, bool alone, const std::deque<Level>& levels) {
  return std::any_of(levels.begin(), levels.end(), [&](const Level& level) {
    const Geometry itself = level.geometry.only(body);
    const auto has_cut_link = [&](Index3 cell) {
      const Geometry near = (alone ? itself : level.geometry).near(single_cell(cell));
      if (near.body_at(centre_of(cell))) return false;
      for (int i = 1; i < level.flow.q; ++i) {
        const std::optional<Hit> hit = level.faces.cut(near, cell, i);
        if (hit && hit->body == body) return true;
      }
      return false;
    };
    const std::vector<Box> boxes = level.tree.own_boxes(level.number);
    return std::any_of(boxes.begin(), boxes.end(),
                       [&](const Box& box) { return any_cell_near(itself, box, has_cut_link); });
  });
}

void check_bodies(const FlowCase& flow, const std::deque<Level>& levels) {
  const Point middle = 0.5 * to_point(flow.grid.size);
  for (int body = 0; body < std::ssize(flow.bodies); ++body) {
    if (flow.bodies[body].is_fixed && !cuts_a_link(body, true, levels))
      refuse_unresolved(flow.bodies[body], levels[0].geometry.only(body).distance(middle) < -0.5, flow);
  }
  const Scalar* heat = temperature_of(flow);
  if (heat != nullptr && heat->has_conductors()) return;  // heat reaches a buried body
  for (int body = 0; body < std::ssize(flow.bodies); ++body) {
    if (flow.bodies[body].is_fixed && !cuts_a_link(body, false, levels))
      flow.bodies[body].setting.refuse("cuts no link, since other bodies cover it; move it or remove it");
  }
}

void check_speed(double peak, const Setting& setting, const Units& units, std::vector<std::string>& warnings) {
  const double on_lattice = peak / units.velocity();
  const auto words = [&](const char* verdict) {
    return fmt::format("reaches {:.3g}, which is {:.3g} in lattice units and {}; lower lattice.velocity, or remove it",
                       peak, on_lattice, verdict);
  };
  if (on_lattice > 0.3 + 1e-9) setting.refuse(words("above the limit of 0.3"));
  if (on_lattice > 0.15 + 1e-9) warnings.push_back(setting.remark(words("fast enough for compressibility to show")));
}

void check_body_scales(const FlowCase& flow, std::vector<std::string>& warnings) {
  for (const Body& body : flow.bodies) {
    check_speed(body.motion ? body.motion->top_speed * flow.units.length : rim_speed(body, flow.units),
                key_of_motion(body), flow.units, warnings);
    const auto* mesh = std::get_if<Faceted>(&body.shape);
    if (mesh != nullptr && relative_size(*mesh, flow.grid) > 30) {
      warnings.push_back(
          body.setting.remark("is far larger than the box; " + advice_on_placement(*mesh, body.setting, flow)));
    }
  }
}

/// Also refuses an inlet that bodies cover.
FaceFlow check_face(const FlowCase& flow, int number, const Geometry& geometry, bool has_finer_levels,
                    std::vector<std::string>& warnings) {
  const Face& face = flow.faces[number];
  const Sample sample = sample_face(flow, number, geometry);
  if (sample.points.empty() && face.kind == FaceKind::velocity) {
    constexpr const char* dry =
        "is an inlet that touches no fluid, since bodies cover the whole face; let the opening reach through the face, "
        "and look at it with `tacit check --voxels FILE`";
    if (!has_finer_levels) face.setting.refuse(dry);
    warnings.push_back(face.setting.remark(dry));
  }
  const FaceFlow found =
      measure_face(face, number, sample, flow.units, flow.timetable.time_at(flow.timetable.last_step));
  check_speed(found.top_speed, face.setting["velocity"], flow.units, warnings);
  return found;
}

/// Where fluid passes: the faces of the box, and openings.
struct Ports {
  std::bitset<6> inlets;         ///< Push fluid in.
  std::bitset<6> outlets;        ///< Let it out, or draw it out.
  std::vector<bool> at_opening;  ///< By component of the fluid.
};

/// Whatever flux arrives there can leave.
Ports check_faces(const FlowCase& flow, const Geometry& geometry, bool has_finer_levels,
                  std::vector<std::string>& warnings) {
  std::array<double, 6> inflows{};
  FaceFlow total;
  bool has_outlet = false;
  Ports ports;
  constexpr double sampling_error = 0.04;
  for (int number = 0; number < 6; ++number) {
    const FaceKind kind = flow.faces[number].kind;
    if (kind == FaceKind::periodic || kind == FaceKind::slip || kind == FaceKind::wall) continue;
    const FaceFlow face = check_face(flow, number, geometry, has_finer_levels, warnings);
    has_outlet = has_outlet || is_open(kind);
    ports.outlets[number] = is_open(kind);
    if (!face.passes_fluid()) continue;
    inflows[number] = std::abs(face.net_inflow);
    total.net_inflow += face.net_inflow;
    total.gross_flux += face.gross_flux;
    ports.inlets[number] = face.net_inflow > sampling_error * face.gross_flux;
    ports.outlets[number] = face.net_inflow < (1 - sampling_error) * face.gross_flux;
  }
  if (has_outlet || !flow.openings.empty() || std::abs(total.net_inflow) <= sampling_error * total.gross_flux)
    return ports;
  flow.faces[std::max_element(inflows.begin(), inflows.end()) - inflows.begin()].setting["velocity"].refuse(
      fmt::format("gives a net {}flow, but the box has no outlet; give one face type = \"pressure\"",
                  total.net_inflow > 0 ? "in" : "out"));
}

/// "3 pockets of 12 cells in all, the first at (…)"
std::string describe_pockets(const std::vector<FluidComponent>& pockets, const Units& units) {
  Index cells = 0;
  for (const FluidComponent& pocket : pockets) cells += pocket.cells;
  return fmt::format("{} of fluid with {}{} at {}", counted(std::ssize(pockets), "pocket"), counted(cells, "cell"),
                     pockets.size() > 1 ? " in all, the first" : "", units.describe(centre_of(pockets[0].first_cell)));
}

/// The components are those of the coarsest level. If there are finer ones, they may open a gap that it does not see.
void check_inlet(const FlowCase& flow, int number, const std::vector<FluidComponent>& components, const Ports& ports,
                 bool has_finer_levels, std::vector<std::string>& warnings) {
  std::vector<FluidComponent> dead_ends;
  bool has_path = false;
  for (std::size_t n = 0; n < components.size(); ++n) {
    if (!components[n].faces[number]) continue;
    const bool has_outlet = (components[n].faces & ports.outlets).any() || ports.at_opening[n];
    has_path = has_path || has_outlet;
    if (!has_outlet) dead_ends.push_back(components[n]);
  }
  const Setting& inlet = flow.faces[number].setting;
  if (!has_path) {
    constexpr const char* no_path =
        "is an inlet with no path to an outlet, since bodies close the way; look at them with `tacit check --voxels "
        "FILE`, and move them, or lower domain.cell_size to open a narrow gap";
    if (!has_finer_levels) inlet.refuse(no_path);
    warnings.push_back(inlet.remark(no_path));
  } else if (!dead_ends.empty()) {
    warnings.push_back(inlet.remark(
        fmt::format("also feeds {}, with no path to an outlet, where the pressure will rise without end; leave some "
                    "free cells between this face and the bodies",
                    describe_pockets(dead_ends, flow.units))));
  }
}

/// Where an image's pores do not lead along the drive, its permeability is 0, and a run would only show noise.
void check_pores(const FlowCase& flow, const Body& image, const std::vector<FluidComponent>& components,
                 const Ports& ports, bool has_finer_levels, std::vector<std::string>& warnings) {
  std::bitset<3> driven;
  for (int axis = 0; axis < 3; ++axis) driven[axis] = flow.grid.periodic[axis] && flow.driving_acceleration[axis] != 0;
  const std::bitset<6> ends = ports.inlets | ports.outlets;
  if (driven.none() && ends.count() < 2) return;
  const auto leads_through = [&](const FluidComponent& pores) {
    return (pores.loops & driven).any() || (pores.faces & ends).count() > 1;
  };
  if (std::ranges::any_of(components, leads_through)) return;
  const auto reaches_both_ends = [&](const FluidComponent& pores) {
    for (int axis = 0; axis < 3; ++axis) {
      if (driven[axis] && pores.faces[face_number(axis, false)] && pores.faces[face_number(axis, true)]) return true;
    }
    return false;
  };
  const std::string no_path = fmt::format(
      "has no path through its pores {}, at a porosity of {:.3g}; check that the key `solid` lists the solid values{}",
      driven.any() ? "along the drive" : "from one open face to another",
      std::get<Voxels>(image.shape).image().porosity(),
      std::ranges::any_of(components, reaches_both_ends) && !image.setting["mirror"]
          ? ", and give the key `mirror` if the pores on opposite faces do not meet"
          : ", and look at it with `tacit check --voxels FILE`");
  if (!has_finer_levels) image.setting.refuse(no_path);
  warnings.push_back(image.setting.remark(no_path));
}

void check_passages(const FlowCase& flow, const Geometry& geometry, Ports ports, const Setting& bodies,
                    bool has_finer_levels, std::vector<std::string>& warnings) {
  std::vector<Index3> links;
  for (int i = 1; i < flow.q; i += 2) links.push_back(velocity(i).z > 0 ? -velocity(i) : velocity(i));
  std::ranges::stable_sort(links, {}, [](Index3 link) { return dot(link, link); });
  std::optional<std::vector<FluidComponent>> components = find_fluid_components(
      flow.solids(), flow.grid, links, flow.openings.empty() ? bodies::Runs::left_out : bodies::Runs::listed);
  if (!components || components->empty()) return;
  ports.at_opening =
      check_paths_of_openings(flow, geometry, *components, ports.inlets | ports.outlets, has_finer_levels, warnings);
  if (const auto image = std::ranges::find_if(flow.bodies, is_image); image != flow.bodies.end())
    check_pores(flow, *image, *components, ports, has_finer_levels, warnings);
  for (int number = 0; number < 6; ++number) {
    if (ports.inlets[number]) check_inlet(flow, number, *components, ports, has_finer_levels, warnings);
  }
  const auto is_reached = [&](const FluidComponent& component) {
    return (component.faces & (ports.inlets | ports.outlets)).any() ||
           ports.at_opening[&component - components->data()];
  };
  const auto is_smaller = [](const FluidComponent& a, const FluidComponent& b) { return a.cells < b.cells; };
  if (std::erase_if(*components, is_reached) == 0)
    components->erase(std::max_element(components->begin(), components->end(), is_smaller));
  // Wherever two bodies touch, the crevice between them leaves a few cells by themselves.
  constexpr Index crevice_cells = 8;
  std::erase_if(*components, [](const FluidComponent& component) { return component.cells < crevice_cells; });
  if (components->empty()) return;
  warnings.push_back(
      fmt::format("{} {}, which the flow does not reach; if that is not meant, fill the gaps or lower "
                  "domain.cell_size",
                  bodies.remark("seals off"), describe_pockets(*components, flow.units)));
}

}  // namespace

void check_flow(const FlowCase& flow, const Octree& tree, const CaseFile& file, std::vector<std::string>& warnings) {
  std::deque<Level> levels;
  for (int level = 0; level < tree.levels(); ++level) levels.emplace_back(flow, tree, level);
  const Geometry& geometry = levels[0].geometry;
  check_bodies(flow, levels);
  check_body_scales(flow, warnings);
  check_motion(flow, tree, warnings);
  const Ports ports = check_faces(flow, geometry, tree.levels() > 1, warnings);
  check_side_of_vessel(flow);
  check_balance_of_flow_rates(flow, geometry);
  warn_of_unnamed_holes(flow, warnings);
  check_passages(flow, geometry, ports, file["body"], tree.levels() > 1, warnings);

  check_speed(top_initial_speed(flow, sample_box(flow, geometry)), file["initial"]["velocity"], flow.units, warnings);

  const Octree unrefined(flow.grid, flow.dimensions());
  const Level coarsest(flow, unrefined, 0);
  for (const Probe& probe : flow.probes) {
    const std::optional<int> body = geometry.body_at(probe.at);
    const bool reads_solid = body && flow.scalars && flow.scalars->all.front().conducts(*body);
    if (!reads_solid && interpolate_at(probe.at, coarsest).velocity_terms.empty()) {
      warnings.push_back(
          probe.setting.remark("lies within a body, and will read 0; move it to the surface or into the fluid"));
    }
  }
  const double least_time = 0.5 + (flow.relaxation.time - 0.5) * (flow.least_viscosity(0) / flow.viscosity);
  if (least_time < 0.52 && flow.relaxation.collision != Collision::cumulant &&
      choose_collision(flow.cell_reynolds()) == Collision::cumulant &&
      flow.relaxation.subgrid != SubgridModel::smagorinsky) {
    warnings.push_back(file["fluid"]["viscosity"].remark(fmt::format(
        "gives a relaxation time of {:.6g}, and below 0.52 a run may diverge; if it does, lower domain.cell_size or "
        "set lattice.collision = \"cumulant\"",
        least_time)));
  }
}

}  // namespace tacit::lbm
