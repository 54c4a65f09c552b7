#include "solvers/lbm/case/body_reader.hpp"

#include <fmt/format.h>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "solvers/lbm/case/faceted_body.hpp"
#include "solvers/lbm/case/image_body.hpp"
#include "solvers/lbm/case/mesh_store.hpp"
#include "solvers/lbm/case/motion_reader.hpp"
#include "solvers/lbm/case/shape_kind.hpp"

namespace tacit::lbm {
namespace {

Cuboid read_cuboid(const Setting& body, const Units& units) {
  Cuboid cuboid{read_position(body["min"], units), read_position(body["max"], units)};
  if (units.dimensions == 2) std::tie(cuboid.min.z, cuboid.max.z) = std::pair(-surface::infinity, surface::infinity);
  for (int axis = 0; axis < 3; ++axis) {
    if (cuboid.max[axis] <= cuboid.min[axis])
      body["max"].refuse(fmt::format("is not above min along {}; raise it", "xyz"[axis]));
  }
  return cuboid;
}

Round read_round(const Setting& body, const Units& units) {
  Round round{read_position(body["center"], units), body["radius"].positive() / units.length, {0, 0, 1}};
  if (units.dimensions == 3)
    round.axis = shape_kind(body) == ShapeKind::cylinder ? read_axis(body["axis"], 3) : Point{};
  return round;
}

Shape read_shape(const Setting& body, const FlowCase& flow) {
  const ShapeKind kind = shape_kind(body);
  const Units& units = flow.units;
  if (has_facets(kind)) return read_faceted_shape(body, flow);
  if (kind == ShapeKind::image) return read_image_shape(body, flow);
  if (kind == ShapeKind::box) return read_cuboid(body, units);
  return read_round(body, units);
}

Point centre_of_shape(const Shape& shape, int dimensions) {
  if (const auto* round = std::get_if<Round>(&shape)) return round->center;
  const auto* mesh = std::get_if<Faceted>(&shape);
  const Point centre = mesh != nullptr ? mesh->original().centroid() : bounds(shape).centre();
  return {centre.x, centre.y, dimensions == 2 ? 0.5 : centre.z};
}

}  // namespace

std::vector<std::string> body_keys() {
  return {"name",       "shape", "center", "radius",    "axis",        "min",   "max",
          "file",       "scale", "rotate", "translate", "inside",      "pivot", "angular_velocity",
          "voxel_size", "size",  "solid",  "mirror",    "displacement"};
}

Point read_axis(const Setting& setting, int dimensions) {
  const std::vector<std::string> names{"x", "y", "z"};
  Point axis;
  if (setting.is_list()) {
    axis = setting.point(dimensions);
  } else {
    axis[static_cast<int>(setting.choose({names.begin(), names.begin() + dimensions}))] = 1;
  }
  if (!std::isnormal(norm(axis))) setting.refuse("has no direction; name an axis, or give a vector that is not zero");
  return (1 / norm(axis)) * axis;
}

Point read_position(const Setting& setting, const Units& units) {
  Point cells = setting.point(units.dimensions) - units.min;
  for (int axis = 0; axis < 3; ++axis) cells[axis] = axis < units.dimensions ? cells[axis] / units.length : 0.5;
  if (!(norm(cells) < 1e12)) setting.refuse("lies absurdly far from the box; check its unit");
  return cells;
}

int dimensions_of_body(const Setting& body) {
  const ShapeKind kind = shape_kind(body);
  if (has_facets(kind)) return kind == ShapeKind::outline ? 2 : 3;
  return body[kind == ShapeKind::box ? "min" : "center"].items().size() == 2 ? 2 : 3;
}

surface::Bounds extent_of_body(const Setting& body, int dimensions) {
  const ShapeKind kind = shape_kind(body);
  if (has_facets(kind)) {
    require_dimensions(body, dimensions);
    return stored_extent(body);
  }
  const Units as_given{.dimensions = dimensions, .length = 1};
  return kind == ShapeKind::box ? read_cuboid(body, as_given).bounds() : read_round(body, as_given).bounds();
}

Body read_body(const Setting& table, std::string name, const FlowCase& flow) {
  Body body{{read_shape(table, flow), table["inside"].flag(false)}, std::move(name), table};
  body.pivot =
      table["pivot"] ? read_position(table["pivot"], flow.units) : centre_of_shape(body.shape, flow.dimensions());
  read_motion(body, flow);
  return body;
}

void add_state_keys(const Body& body, const Units& units, std::vector<StateKey>& keys) {
  const auto add_vector = [&](const char* key, Point point) {
    keys.push_back({body.setting[key], fmt::format("[{:.12g}, {:.12g}{}]", point.x, point.y,
                                                   units.dimensions == 3 ? fmt::format(", {:.12g}", point.z) : "")});
  };
  keys.push_back({body.setting["name"], body.name});
  keys.push_back({body.setting["shape"], shape_name(shape_kind(body.setting))});
  keys.push_back({body.setting["inside"], body.holds_fluid ? "true" : "false"});
  if (body.motion) keys.push_back({key_of_motion(body), describe_path(body)});
  if (const auto* round = std::get_if<Round>(&body.shape)) {
    add_vector("center", units.min + units.length * round->center);
    keys.push_back({body.setting["radius"], fmt::format("{:.12g}", units.length * round->radius)});
    add_vector("axis", round->axis);
  } else if (const auto* mesh = std::get_if<Faceted>(&body.shape)) {
    const MeshPlacement placement(body.setting);
    add_vector("scale", placement.scale);
    if (units.dimensions == 3) add_vector("rotate", placement.degrees);
    if (units.dimensions == 2) keys.push_back({body.setting["rotate"], fmt::format("{:.12g}", placement.degrees.z)});
    add_vector("translate", placement.translation);
    keys.push_back({body.setting["file"],
                    fmt::format("a mesh of {} with the hash {:016x}",
                                counted(mesh->original().triangle_count(), "triangle"), mesh->original().hash())});
  } else if (std::holds_alternative<Voxels>(body.shape)) {
    const PlacedImage image(body.setting);
    const std::span<const std::uint8_t> bytes = image.voxels->bytes();
    add_vector("translate", image.corner);
    keys.push_back({body.setting["voxel_size"], fmt::format("{:.12g}", image.voxel_size)});
    keys.push_back(
        {body.setting["file"],
         fmt::format("an image of {}, with the hash {:016x}", describe_image(*image.voxels, units.dimensions),
                     hash_bytes({reinterpret_cast<const char*>(bytes.data()), bytes.size()}))});
  } else {
    add_vector("min", units.min + units.length * bounds(body.shape).min);
    add_vector("max", units.min + units.length * bounds(body.shape).max);
  }
}

}  // namespace tacit::lbm
