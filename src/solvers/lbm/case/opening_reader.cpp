#include "solvers/lbm/case/opening_reader.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "solvers/lbm/case/body_reader.hpp"
#include "solvers/lbm/case/duct_axis.hpp"
#include "solvers/lbm/case/mesh_store.hpp"
#include "solvers/lbm/case/plugs.hpp"
#include "solvers/lbm/case/shape_kind.hpp"
#include "solvers/lbm/case/turbulence.hpp"
#include "solvers/lbm/case/wetting.hpp"

namespace tacit::lbm {
namespace {

using surface::Aperture;
using surface::Triangle;

constexpr int most_openings = 1000;

std::string spell(Point point, double round_off, int dimensions) {
  for (int axis = 0; axis < 3; ++axis) point[axis] = std::abs(point[axis]) < round_off ? 0 : point[axis];
  return fmt::format("({:.6g}, {:.6g}{})", point.x, point.y, dimensions == 3 ? fmt::format(", {:.6g}", point.z) : "");
}

/// It may lie outside the box.
std::string spell_place(Point cells, const Units& units) {
  return spell(units.min + units.length * cells, 1e-4 * units.length, units.dimensions);
}

/// The body's number.
int choose_mesh(const Setting& opening, const std::vector<Setting>& bodies) {
  std::vector<int> meshes;
  for (int n = 0; n < std::ssize(bodies); ++n) {
    if (has_facets(shape_kind(bodies[n]))) meshes.push_back(n);
  }
  if (meshes.empty()) {
    opening[opening["near"] ? "near" : "patch"].refuse(
        "names a part of a mesh, but the case has none; give a disc instead, with center, normal and radius");
  }
  if (opening["body"]) {
    std::vector<std::string> names(meshes.size());
    std::ranges::transform(meshes, names.begin(), [&](int n) { return bodies[n]["name"].name(); });
    return meshes[opening["body"].choose(names)];
  }
  if (meshes.size() > 1) std::erase_if(meshes, [&](int n) { return !bodies[n]["inside"].flag(false); });
  if (meshes.size() != 1) opening["body"].refuse("is missing, and the case has several meshes; name this opening's");
  return meshes.front();
}

void read_drive(Opening& opening) {
  const Setting& table = opening.setting;
  opening.kind = table["type"].choice<OpeningKind>(
      {{"flow", OpeningKind::flow}, {"pressure", OpeningKind::pressure}, {"windkessel", OpeningKind::windkessel}});
  if (opening.kind == OpeningKind::windkessel) {
    opening.windkessel = {
        table["resistance"].not_negative(), table["capacitance"].not_negative(0),
        table["distal_resistance"].not_negative(table["capacitance"] ? std::nullopt : std::optional(0.0)),
        table["distal_pressure"].number(0)};
    if (opening.windkessel.total_resistance() == 0)
      table["resistance"].refuse(R"(leaves the Windkessel without any resistance; raise it, or use type = "pressure")");
  } else if (opening.kind == OpeningKind::flow || table["pressure"]) {
    opening.drive = opening.drive_setting().formula({"t"});
  }
}

std::vector<Triangle> facets_near(const Setting& near, const Faceted& shape, const Units& units) {
  const surface::Surface& mesh = shape.original();
  const Point point = read_position(near, units);
  std::vector<Triangle> facets = mesh.holes().empty() ? mesh.flat_face_near(point) : std::vector<Triangle>{};
  for (const std::size_t hole : holes_near(mesh.holes(), point))
    std::ranges::copy(mesh.across(mesh.holes()[hole]), std::back_inserter(facets));
  const auto is_flat = [](Point size) { return size.z <= 0.4 * std::min(size.x, size.y); };
  if (facets.empty() || !is_flat(Aperture(facets).extent().size()))
    near.refuse("picks a hole that is far from flat, as if it took in several sides; close the others, or give a disc");
  return facets;
}

/// A file may wind them either way.
std::vector<Triangle> facets_of_patch(const Setting& patch, const Faceted& shape) {
  std::vector<Triangle> facets = stored_mesh(shape).patches.at(patch.text());
  const Point facing = std::ranges::max(facets, {}, [](const Triangle& facet) { return norm(facet.area()); }).area();
  Point sum;
  double area = 0;
  for (Triangle& facet : facets) {
    if (dot(facet.area(), facing) < 0) std::swap(facet.b, facet.c);
    sum = sum + facet.area();
    area += norm(facet.area());
  }
  if (!(norm(sum) > 0.9 * area))
    patch.refuse("is not flat; give each flat part a name of its own, or pick one with the key `near`");
  return facets;
}

Aperture aperture_in_mesh(const Opening& opening, const FlowCase& flow, const Geometry& geometry) {
  const auto& shape = std::get<Faceted>(flow.bodies[*opening.body].shape);
  const Setting& table = opening.setting;
  const Aperture aperture(table["near"] ? facets_near(table["near"], shape, flow.units)
                                        : facets_of_patch(table["patch"], shape));
  const Aperture reversed = aperture.reversed();
  constexpr double in_front = 0.1;
  return wetted_share(reversed, in_front, flow, geometry) > wetted_share(aperture, in_front, flow, geometry) ? reversed
                                                                                                             : aperture;
}

void require_fluid(const Opening& opening, const FlowCase& flow) {
  const CrossSection& section = *opening.section;
  const std::string place = spell_place(section.centre(), flow.units);
  if (section.area() == 0) {
    opening.setting.refuse(
        fmt::format("touches no fluid at {}; check its place and its unit, the body's key `inside`, and that the box "
                    "holds it",
                    place));
  }
  for (const Opening& other : std::span(flow.openings.data(), &opening)) {
    const auto is_shared = [&](Point point) { return other.section->aperture().touches(point, 0.1); };
    if (dot(other.section->normal(), section.normal()) < 0.9 ||
        10 * std::ranges::count_if(section.wetted_points(), is_shared) < std::ssize(section.wetted_points()))
      continue;
    opening.setting.refuse(
        fmt::format("lies on the opening \"{}\", at {}; move it, and see `tacit check` for the holes of a mesh, whose "
                    "places are in the case's units, after any `scale`",
                    printable(other.name), place));
  }
}

}  // namespace

double Opening::checked_drive(double time) {
  const double value = drive({time});
  if (!std::isfinite(value)) {
    drive_setting().refuse(
        fmt::format("has no value at t = {:.5g}; look for a division by zero or the root of a negative number", time));
  }
  return value;
}

std::vector<std::string> opening_keys() {
  return {"name",
          "near",
          "patch",
          "body",
          "center",
          "normal",
          "radius",
          "type",
          "flow_rate",
          "profile",
          "pressure",
          "resistance",
          "capacitance",
          "distal_resistance",
          "distal_pressure",
          "turbulence_intensity",
          "turbulence_length"};
}

std::vector<Opening> list_openings(const CaseFile& file) {
  if (std::ssize(file["opening"].items()) > most_openings)
    file["opening"].refuse(fmt::format("has more than {} entries; join some in a patch", most_openings));
  std::vector<Opening> openings;
  const std::vector<Setting> bodies = file["body"].items();
  for (const Setting& table : file["opening"].items()) {
    Opening& opening = openings.emplace_back(Opening{.setting = table});
    const std::array places{table["near"], table["patch"], table["center"]};
    if (const auto count = std::ranges::count_if(places, &Setting::operator bool); count != 1) {
      table.refuse(fmt::format("names {} place; give near, or patch, or a disc with center, normal and radius",
                               count == 0 ? "no" : "more than one"));
    }
    if (table["center"]) continue;
    opening.body = choose_mesh(table, bodies);
    opening.mesh = bodies[*opening.body];
  }
  return openings;
}

void read_openings(FlowCase& flow) {
  if (flow.openings.empty()) return;
  const Geometry geometry = flow.geometry();
  std::vector<OpeningPlace> places;
  for (Opening& opening : flow.openings) {
    read_drive(opening);
    places.push_back(opening.mesh ? OpeningPlace{aperture_in_mesh(opening, flow, geometry)}
                                  : read_disc(opening.setting, flow, geometry));
  }
  flow.plugs = plug_discs(places, flow);
  const auto container = std::ranges::find_if(flow.bodies, &Body::holds_fluid);
  for (auto place = places.begin(); Opening & opening : flow.openings) {
    if (!opening.body && container != flow.bodies.end()) opening.body = container - flow.bodies.begin();
    const auto profile = opening.setting["profile"].choice<Profile>(
        {{"developed", Profile::developed}, {"plug", Profile::plug}},
        flow.reynolds() > turbulent_duct_reynolds ? Profile::plug : Profile::developed);
    const auto medium = [&](Point at) { return medium_at(at, flow, geometry); };
    const Aperture& aperture = (place++)->aperture;
    opening.section = std::make_shared<const CrossSection>(aperture, flow.dimensions(), profile, medium);
    require_fluid(opening, flow);
    if (const std::optional<Point> axis = slanted_axis(*opening.section, flow.dimensions(), medium))
      opening.section =
          std::make_shared<const CrossSection>(aperture.seen_along(*axis), flow.dimensions(), profile, medium);
    opening.centre = opening.mesh ? opening.section->centre() : read_position(opening.setting["center"], flow.units);
  }
}

void add_state_keys(const Opening& opening, const Units& units, std::vector<StateKey>& keys) {
  const CrossSection& section = *opening.section;
  keys.push_back({opening.setting["name"], opening.name});
  keys.push_back({opening.setting["type"], lower_case(opening.setting["type"].text())});
  keys.push_back(
      {opening.setting, describe_aperture(section.surface_area(), section.centre(), section.normal(), units)});
}

std::string describe_aperture(double area, Point centre, Point normal, const Units& units) {
  return fmt::format("centre {}, normal {}, area {:.6g}", spell_place(centre, units),
                     spell(normal, 1e-5, units.dimensions), area * units.area());
}

std::string describe_hole(const surface::Hole& hole, const Units& units) {
  return describe_aperture(norm(hole.area), hole.centre, (1 / norm(hole.area)) * hole.area, units);
}

}  // namespace tacit::lbm
