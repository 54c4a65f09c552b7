#include "lbm/case/stl_body.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/text.hpp"
#include "lbm/bodies/images.hpp"
#include "surface/stl_file.hpp"

namespace tacit::lbm {
namespace {

Point read_scale(const Setting& setting) {
  if (!setting.is_list()) {
    const double factor = setting.positive(1);
    return {factor, factor, factor};
  }
  const Point factors = setting.point(3);
  if (factors.x == 0 || factors.y == 0 || factors.z == 0)
    setting.refuse("would flatten the mesh; give factors other than 0");
  return factors;
}

void turn(std::vector<Point>& points, int axis, double degrees) {
  const double radians = std::remainder(degrees, 360) * std::numbers::pi / 180;
  const auto exact_at_right_angles = [&](double value) {
    return std::remainder(degrees, 90) == 0 ? std::round(value) : value;
  };
  const double cosine = exact_at_right_angles(std::cos(radians));
  const double sine = exact_at_right_angles(std::sin(radians));
  for (Point& point : points) {
    double& u = point[(axis + 1) % 3];
    double& v = point[(axis + 2) % 3];
    std::tie(u, v) = std::pair(cosine * u - sine * v, sine * u + cosine * v);
  }
}

/// A file's numbers have seven digits. A face that is meant to lie on cells' centres or faces, of any of the first six
/// levels, is put exactly there, so that all of it falls on the same side of them.
double snapped(double cells, double tolerance) {
  const double nearest = std::round(64 * cells) / 64;
  return std::abs(cells - nearest) <= tolerance ? nearest : cells;
}

void place(std::vector<Point>& vertices, const Setting& body, const Units& units) {
  const MeshPlacement placement(body);
  double furthest = 0;
  for (Point& vertex : vertices) {
    for (int axis = 0; axis < 3; ++axis) vertex[axis] *= placement.scale[axis];
    furthest = std::max(furthest, norm(vertex));
  }
  for (int axis = 0; axis < 3; ++axis) turn(vertices, axis, placement.degrees[axis]);
  const double tolerance = std::min(1e-6 * furthest / units.length, 1e-3);
  for (Point& vertex : vertices) {
    vertex = vertex + placement.translation - units.min;
    for (int axis = 0; axis < 3; ++axis) vertex[axis] = snapped(vertex[axis] / units.length, tolerance);
    if (!(norm(vertex) < 1e12))
      body.refuse("reaches absurdly far from the box; check its keys `scale` and `translate`");
  }
}

surface::TriangleMesh read_welded(const Setting& file) {
  constexpr std::uintmax_t most_bytes = std::uintmax_t{8} << 30U;
  const std::vector<surface::Triangle> triangles =
      surface::parse_stl(file.file_contents("mesh", most_bytes), printable(file.path().string(), 400));
  surface::TriangleMesh mesh = surface::weld(triangles);
  if (mesh.faces.empty())
    file.refuse("has no triangle with three distinct corners; export the mesh again, without stray points far away");
  return mesh;
}

}  // namespace

MeshPlacement::MeshPlacement(const Setting& body)
    : scale(read_scale(body["scale"])),
      degrees(body["rotate"] ? body["rotate"].point(3) : Point{}),
      translation(body["translate"] ? body["translate"].point(3) : Point{}) {}

Faceted read_stl_shape(const Setting& body, const FlowCase& flow) {
  if (flow.dimensions() == 2) {
    body["shape"].refuse(
        R"(needs a box of three dimensions; for a section, make the box one cell deep, with "z" in domain.periodic)");
  }
  surface::TriangleMesh mesh = read_welded(body["file"]);
  place(mesh.vertices, body, flow.units);
  const Point size = to_point(flow.grid.size);
  Point periods;
  for (int axis = 0; axis < 3; ++axis) periods[axis] = flow.grid.periodic[axis] ? size[axis] : 0;
  Faceted shape(std::make_shared<surface::Surface>(std::move(mesh), surface::Bounds{{}, size}, periods));
  constexpr double most_images = 1000;
  if (count_images(shape, flow.grid) > most_images)
    body.refuse("wraps round the periodic box too many times; " + advice_on_placement(shape, body, flow));
  return shape;
}

std::string describe_extent(const surface::Bounds& cells, const Units& units) {
  const auto spell = [&](Point point, const char* separator) {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(point[axis]) < 1e-9 * units.length) point[axis] = 0;
    }
    return fmt::format("{1:.5g}{0}{2:.5g}{0}{3:.5g}", separator, point.x, point.y, point.z);
  };
  return fmt::format("{}, from ({}) to ({})", spell(units.length * cells.size(), " x "),
                     spell(units.min + units.length * cells.min, ", "),
                     spell(units.min + units.length * cells.max, ", "));
}

double relative_size(const Faceted& mesh, const Grid& grid) {
  return mesh.bounds().longest_side() / static_cast<double>(std::max({grid.size.x, grid.size.y, grid.size.z}));
}

std::string advice_on_placement(const Faceted& mesh, const Setting& body, const FlowCase& flow) {
  std::string remedy = "check its keys `scale`, `translate` and `inside`";
  if (relative_size(mesh, flow.grid) > 10 && !body["scale"])
    remedy = "STL has no unit: for a mesh in millimetres and a case in metres, give scale = 0.001";
  if (mesh.bounds().longest_side() < 2) remedy = "STL has no unit: raise its `scale`, or lower domain.cell_size";
  return fmt::format("the mesh measures {}, and the box {}; {}", describe_extent(mesh.original().bounds(), flow.units),
                     describe_extent({{}, to_point(flow.grid.size)}, flow.units), remedy);
}

}  // namespace tacit::lbm
