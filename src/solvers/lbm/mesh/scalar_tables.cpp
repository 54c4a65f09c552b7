#include "solvers/lbm/mesh/scalar_tables.hpp"

namespace tacit::lbm {
namespace {

/// In the case's units.
Point velocity_of_wall(const FlowCase& flow, int boundary, Point place) {
  if (boundary >= 6) {
    const Body& body = flow.bodies[boundary - boundary_of_body(flow, 0)];
    return cross(body.spin, flow.units.length * (place - body.pivot));
  }
  Point velocity;
  for (int axis = 0; flow.faces[boundary].kind == FaceKind::moving_wall && axis < 3; ++axis)
    velocity[axis] = CaseFormula(flow.faces[boundary].velocity[axis]).at(flow.units.to_case(place), 0);
  return velocity;
}

/// Of each solid cell along each axis, over its size. A cell reaches to the true wall, so that a fin has its thickness.
std::array<std::vector<double>, 3> solid_widths(const ScalarMesh& mesh, int dimensions, const Communicator& ranks) {
  std::array<std::vector<double>, 3> widths;
  widths.fill(std::vector<double>(mesh.solid.size(), 1));
  for (const TouchingCell& solid : mesh.solid_cells) {
    const double size = std::ldexp(1, -solid.cell.level);
    for (const Contact& contact : solid.contacts) {
      const int axis = contact.face / 2;
      double& width = widths[axis][solid.place];
      const double share = contact.true_area() * std::abs(contact.normal[axis]) / std::pow(size, dimensions - 1);
      width = std::max(width + share * (contact.near / size - 0.5), 0.1);
    }
  }
  for (std::vector<double>& along_axis : widths) mesh.solid_ghosts.fill(along_axis, ranks);
  return widths;
}

}  // namespace

ScalarTables::ScalarTables(const Scalar& scalar, const ScalarMesh& mesh, const FlowCase& flow,
                           const Communicator& ranks)
    : scalar_(scalar), flow_(flow) {
  for (const TouchingCell& cell : mesh.wall_cells) {
    const auto first = static_cast<std::uint32_t>(links.size());
    for (std::size_t n = 0; n < cell.contacts.size(); ++n) add_wet_link(cell, cell.contacts[n], cell.other_places[n]);
    if (const auto end = static_cast<std::uint32_t>(links.size()); end > first)
      wall_cells.push_back({cell.place, first, end, std::ldexp(1, cell.cell.level * flow.dimensions())});
  }
  if (scalar.has_conductors()) {
    const std::array<std::vector<double>, 3> widths = solid_widths(mesh, flow.dimensions(), ranks);
    for (const TouchingCell& cell : mesh.solid_cells)
      add_solid(cell, static_cast<int>(mesh.bodies.holding(cell.cell)->number), widths);
  }
  inputs.resize(links.size());
  ranks.agree_on_input([&] {
    for (std::size_t n = 0; n < links.size(); ++n) {
      set_input(n, [&](CaseFormula& source, Point place) {
        if (source.formula.uses("t") && &source != &scalar_.initial) changing_.push_back(n);
        return source.checked_at(flow.units, place, 0);
      });
    }
  });
}

void ScalarTables::update_inputs(double time) {
  for (const std::size_t n : changing_)
    set_input(n, [&](CaseFormula& source, Point place) { return source.at(flow_.units.to_case(place), time); });
}

template <class Evaluate>
void ScalarTables::set_input(std::size_t link, Evaluate evaluate) {
  const LinkSite& site = sites[link];
  if (site.boundary == Contact::no_boundary) return;
  auto& [value, flux] = scalar_.boundaries[site.boundary];
  if (value || links[link].brings_value) inputs[link].value = evaluate(value ? *value : scalar_.initial, site.place);
  if (flux)
    inputs[link].flow = evaluate(*flux, site.place) * site.true_area / (scalar_.capacity * flow_.units.velocity());
}

double ScalarTables::conductivity_of(int body) const {
  return scalar_.conductors[body]->conductivity / scalar_.capacity * per_area_and_time();
}

ThermalWall ScalarTables::thermal_wall(int level, const Contact& wet) const {
  const bool has_friction =
      !passes_fluid(flow_, wet.boundary) && (wet.boundary >= 6 || flow_.faces[wet.boundary].kind != FaceKind::slip);
  if (!has_friction || !flow_.models_walls_on(level) || scalar_.diffusivity == 0) return {};
  const double viscosity = flow_.least_viscosity(level);
  return {static_cast<float>(wet.near * std::abs(wet.normal[wet.face / 2])),
          static_cast<float>(std::ldexp(1, -level)),
          static_cast<float>(viscosity * per_area_and_time()),
          static_cast<float>(viscosity / scalar_.diffusivity),
          in_single(wet.normal),
          in_single(1 / flow_.units.velocity() * velocity_of_wall(flow_, wet.boundary, wet.place))};
}

ScalarLink ScalarTables::link_to_solid(int level, const Contact& wet, int body) const {
  return {.conductance = diffusivity() * wet.area / wet.near,
          .resistance = wet.far / (conductivity_of(body) * wet.area),
          .wall = thermal_wall(level, wet)};
}

// Fluid that returns through the outlet of a stream is that stream's. Without a stream, it comes from the surroundings.
bool ScalarTables::brings_surroundings(int boundary) const {
  const bool is_inlet =
      boundary < 6 ? flow_.faces[boundary].kind == FaceKind::velocity : !flow_.openings[boundary - 6].takes_any_flow();
  for (int other = 0; !is_inlet && other < boundary_of_body(flow_, 0); ++other) {
    if (passes_fluid(flow_, other) && scalar_.boundaries[other].value) return false;
  }
  return true;
}

void ScalarTables::add_link(const ScalarLink& link, const TouchingCell& cell, const Contact& contact, int boundary) {
  links.push_back(link);
  const bool is_wet_wall = boundary != Contact::no_boundary && link.fluid != ScalarLink::none && link.open_area == 0;
  sites.push_back({boundary, cell.cell, contact.face, contact.place, contact.true_area(),
                   is_wet_wall && !flow_.models_walls_on(cell.cell.level)});
}

void ScalarTables::add_wet_link(const TouchingCell& cell, const Contact& contact, std::uint32_t other_place) {
  const auto& [value, flux] = scalar_.boundaries[contact.boundary];
  const bool passes = passes_fluid(flow_, contact.boundary);
  ScalarLink link;
  if (contact.other && scalar_.is_temperature) {
    link = link_to_solid(cell.cell.level, contact, *contact.other_body);
    link.solid = other_place;
  } else if (value) {
    link = {.conductance = diffusivity() * contact.area / contact.near, .wall = thermal_wall(cell.cell.level, contact)};
  } else if (!flux && !passes) {
    return;
  }
  link.fluid = cell.place;
  link.axis = contact.face / 2;
  if (passes) {
    link.open_area = contact.face % 2 == 0 ? contact.area : -contact.area;
    link.brings_value = value || brings_surroundings(contact.boundary);
  }
  add_link(link, cell, contact, contact.boundary);
}

void ScalarTables::add_dry_link(const TouchingCell& cell, const Contact& contact, int body) {
  const auto& [value, flux] = scalar_.boundaries[contact.boundary];
  if (!value && !flux) return;
  add_link({.conductance = value ? conductivity_of(body) * contact.area / contact.near : 0, .solid = cell.place}, cell,
           contact, contact.boundary);
}

void ScalarTables::add_solid(const TouchingCell& cell, int body, const std::array<std::vector<double>, 3>& widths) {
  const auto section = [&](int axis, std::uint32_t other) {
    const auto width = [&](int across) { return (widths[across][cell.place] + widths[across][other]) / 2; };
    return width((axis + 1) % 3) * width((axis + 2) % 3);
  };
  const double volume =
      std::ldexp(widths[0][cell.place] * section(0, cell.place), -cell.cell.level * flow_.dimensions());
  const Conductor& conductor = *scalar_.conductors[body];
  SolidCell solid{.first_link = static_cast<std::uint32_t>(links.size()),
                  .capacity = volume * conductor.capacity / scalar_.capacity,
                  .source = volume * conductor.source * flow_.units.time / scalar_.capacity};
  const auto add_neighbour = [&](int face, std::uint32_t place, double conductance) {
    neighbours.push_back({place, conductance * section(face / 2, place)});
    solid.conductance += neighbours.back().conductance;
  };
  for (int face = 0; face < 6; ++face) {
    if (cell.alike[face] != 0)
      add_neighbour(face, cell.alike[face],
                    std::ldexp(conductivity_of(body), cell.cell.level * (2 - flow_.dimensions())));
  }
  for (auto other = cell.other_places.begin(); Contact contact : cell.contacts) {
    const std::uint32_t place = *other++;
    if (!contact.other) {
      add_dry_link(cell, contact, body);
    } else if (contact.other_body) {
      const double resistance =
          contact.near / conductivity_of(body) + contact.far / conductivity_of(*contact.other_body);
      add_neighbour(contact.face, place, contact.area / resistance);
    } else {
      std::swap(contact.near, contact.far);
      ScalarLink link = link_to_solid(contact.other->level, contact, body);
      std::tie(link.fluid, link.solid) = std::pair(place, cell.place);
      add_link(link, cell, contact, Contact::no_boundary);
    }
  }
  solid.end_link = static_cast<std::uint32_t>(links.size());
  solid_cells.push_back(solid);
  solid_bodies.push_back(body);
  solid_volumes.push_back(volume);
  first_neighbours.push_back(static_cast<std::uint32_t>(neighbours.size()));
}

}  // namespace tacit::lbm
