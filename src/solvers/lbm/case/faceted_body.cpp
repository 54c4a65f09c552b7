#include "solvers/lbm/case/faceted_body.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>
#include <set>

#include "core/page_array.hpp"
#include "core/text.hpp"
#include "geometry/bodies/images.hpp"
#include "geometry/surface/prism.hpp"
#include "geometry/surface/stl_file.hpp"
#include "io/outline_file.hpp"
#include "io/polygon_file.hpp"
#include "run/memory.hpp"
#include "solvers/lbm/case/body_reader.hpp"
#include "solvers/lbm/case/mesh_store.hpp"
#include "solvers/lbm/case/shape_kind.hpp"

namespace tacit::lbm {
namespace {

Point read_scale(const Setting& setting, int dimensions) {
  if (!setting.is_list()) {
    const double factor = setting.positive(1);
    return {factor, factor, factor};
  }
  Point factors = setting.point(dimensions);
  if (dimensions == 2) factors.z = 1;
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

/// Returns how far from the file's origin they reach.
double scale_and_turn(std::vector<Point>& vertices, const MeshPlacement& placement) {
  double furthest = 0;
  for (Point& vertex : vertices) {
    for (int axis = 0; axis < 3; ++axis) vertex[axis] *= placement.scale[axis];
    furthest = std::max(furthest, norm(vertex));
  }
  for (int axis = 0; axis < 3; ++axis) turn(vertices, axis, placement.degrees[axis]);
  return furthest;
}

void place(std::vector<Point>& vertices, const Setting& body, const Units& units) {
  const MeshPlacement placement(body);
  const double furthest = scale_and_turn(vertices, placement);
  const double tolerance = std::min(1e-6 * furthest / units.length, 1e-3);
  for (Point& vertex : vertices) {
    vertex = vertex + placement.translation - units.min;
    for (int axis = 0; axis < 3; ++axis) vertex[axis] = snapped(vertex[axis] / units.length, tolerance);
    if (units.dimensions == 2) vertex.z = 0.5;
    if (!(norm(vertex) < 1e12))
      body.refuse("reaches absurdly far from the box; check its keys `scale` and `translate`");
  }
}

// The measured peaks of memory: for the bytes of a file with its triangles, and for a surface while it gets its tree.
double bytes_to_parse(ShapeKind kind, double file_bytes) { return (kind == ShapeKind::stl ? 2.5 : 12) * file_bytes; }
double bytes_to_prepare(double triangles, double kept_bytes) { return 80 * triangles + 1.3 * kept_bytes; }

constexpr const char* lighter_mesh = "export it with fewer triangles, or give the run more memory";

/// `held` is the part that is allocated already.
void require_memory(const Setting& file, double bytes, double held) {
  if (bytes < program_bytes / 4) return;
  FreeMemory free = free_memory();
  free.bytes += held;
  if (bytes <= free.bytes) return;
  file.refuse(fmt::format("needs {} of memory while it is read, on a machine that {}; {}", format_bytes(bytes),
                          free.description(), lighter_mesh));
}

std::vector<std::string> names_of_patches(const surface::MeshFile& mesh) {
  std::set<std::string> names;
  for (const auto& patch : mesh.patches) {
    if (!patch.name.empty()) names.insert(patch.name);
  }
  return {names.begin(), names.end()};
}

std::string list_patches(const surface::MeshFile& mesh) {
  const std::vector<std::string> names = names_of_patches(mesh);
  if (names.size() < 2) return "";
  return fmt::format("{} named: {}", names.size(), printable(fmt::format("{}", fmt::join(names, ", ")), 200));
}

std::vector<surface::Triangle> placed_patch(const surface::MeshFile& mesh, const Setting& patch, const Setting& body,
                                            const Units& units) {
  const std::vector<std::string> names = names_of_patches(mesh);
  if (names.size() < 2) patch.refuse("names a patch, but the file has none; pick the place with the key `near`");
  const std::string name = std::ranges::count(names, patch.text()) > 0 ? patch.text() : names[patch.choose(names)];
  std::vector<Point> corners;
  for (std::size_t n = 0; n < mesh.patches.size(); ++n) {
    const std::size_t end = n + 1 < mesh.patches.size() ? mesh.patches[n + 1].first_triangle : mesh.triangles.size();
    for (std::size_t face = mesh.patches[n].first_triangle; mesh.patches[n].name == name && face < end; ++face)
      corners.insert(corners.end(), {mesh.triangles[face].a, mesh.triangles[face].b, mesh.triangles[face].c});
  }
  place(corners, body, units);
  std::vector<surface::Triangle> facets;
  for (std::size_t n = 0; n < corners.size(); n += 3) facets.push_back({corners[n], corners[n + 1], corners[n + 2]});
  return facets;
}

surface::TriangleMesh welded(const surface::MeshFile& read, const Setting& file) {
  constexpr double kept_per_triangle = 80;  // of a closed surface
  const auto count = static_cast<double>(read.triangles.size());
  require_memory(file, bytes_to_prepare(count, kept_per_triangle * count), count * sizeof(surface::Triangle));
  surface::TriangleMesh mesh = surface::weld(read.triangles);
  if (mesh.faces.empty())
    file.refuse("has no triangle with three distinct corners; export the mesh again, without stray points far away");
  return mesh;
}

/// In cells.
struct PlacedMesh {
  PlacedMesh(const Setting& body, const std::vector<Setting>& wanted_patches, const Units& units) {
    if (shape_kind(body) == ShapeKind::outline) {
      for (const Setting& patch : wanted_patches)
        patch.refuse("names a patch, but an outline has none; pick one of its edges with the key `near`");
      std::vector<Point> corners = read_outline(body["file"]);
      origin.file_hash = body["file"].file_hash();
      place(corners, body, units);
      mesh = surface::prism_over(corners);
      return;
    }
    const surface::MeshFile read = read_mesh_file(body, origin);
    patch_names = list_patches(read);
    for (const Setting& patch : wanted_patches) patches[patch.text()] = placed_patch(read, patch, body, units);
    mesh = welded(read, body["file"]);
    place(mesh.vertices, body, units);
  }

  surface::TriangleMesh mesh;
  MeshOrigin origin{};
  std::string patch_names;
  Patches patches;
};

/// Runs `read`, which may ask for more memory than there is.
template <class Read>
auto within_memory(const Setting& body, Read read) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    body["file"].refuse(fmt::format("needs more memory while it is read than the rank may have; {}", lighter_mesh));
  }
}

}  // namespace

MeshPlacement::MeshPlacement(const Setting& body) {
  const int dimensions = dimensions_of_body(body);
  scale = read_scale(body["scale"], dimensions);
  if (const Setting rotate = body["rotate"]) degrees = dimensions == 2 ? Point{0, 0, rotate.number()} : rotate.point(3);
  if (body["translate"]) translation = body["translate"].point(dimensions);
}

surface::MeshFile read_mesh_file(const Setting& body, MeshOrigin& origin) {
  const Setting file = body["file"];
  const ShapeKind kind = shape_kind(body);
  const std::uintmax_t most_bytes = kind == ShapeKind::stl ? most_geometry_bytes : most_polygon_bytes;
  std::error_code unread;
  const std::uintmax_t stored = std::filesystem::file_size(file.path(), unread);
  if (stored <= most_bytes) require_memory(file, bytes_to_parse(kind, static_cast<double>(stored)), 0);
  std::string contents = geometry_bytes(file, "mesh", most_bytes);
  origin = {file.file_hash(), bytes_to_parse(kind, static_cast<double>(contents.size()))};
  require_memory(file, origin.peak_bytes, static_cast<double>(contents.size()));  // it may have been packed
  if (kind == ShapeKind::stl) return surface::parse_stl(contents, printable(file.path().string(), 400));
  surface::MeshFile mesh;
  read_polygons(std::move(contents), shape_name(kind), file,
                [&](std::string_view group, const std::array<Point, 3>& at) {
                  mesh.add(group, {at[0], at[1], at[2]});
                });
  return mesh;
}

surface::Bounds measure_extent(const Setting& body) {
  std::vector<Point> points = within_memory(body, [&] {
    MeshOrigin origin{};
    return shape_kind(body) == ShapeKind::outline ? read_outline(body["file"])
                                                  : welded(read_mesh_file(body, origin), body["file"]).vertices;
  });
  const MeshPlacement placement(body);
  scale_and_turn(points, placement);
  surface::Bounds extent;
  for (const Point& point : points) extent.include(point + placement.translation);
  return extent;
}

void require_dimensions(const Setting& body, int dimensions) {
  if (dimensions_of_body(body) == dimensions) return;
  body[body["shape"] ? "shape" : "file"].refuse(
      dimensions == 2
          ? R"(needs a box of three dimensions; give an outline, or make the box one cell deep, with "z" in )"
            "domain.periodic"
          : "needs a box of two dimensions, as it is an outline; give a mesh, or the box's corners as [x, y]");
}

Point periods_of(const Grid& grid) {
  Point periods;
  for (int axis = 0; axis < 3; ++axis) periods[axis] = grid.periodic[axis] ? to_point(grid.size)[axis] : 0;
  return periods;
}

MeshRequests::MeshRequests(const Setting& body, const FlowCase& flow) {
  for (const Opening& opening : flow.openings) {
    if (opening.mesh.node() != body.node()) continue;
    if (opening.setting["near"]) near.push_back(read_position(opening.setting["near"], flow.units));
    if (opening.setting["patch"]) patches.push_back(opening.setting["patch"]);
  }
}

PreparedMesh prepare_mesh(const Setting& body, const FlowCase& flow) {
  return within_memory(body, [&] {
    const MeshRequests requests(body, flow);
    PlacedMesh placed(body, requests.patches, flow.units);
    const double triangles = placed.mesh.face_count();
    surface::Surface prepared(std::move(placed.mesh), {{}, to_point(flow.grid.size)}, periods_of(flow.grid),
                              requests.near);
    release_free_memory();
    placed.origin.peak_bytes =
        std::max(placed.origin.peak_bytes, bytes_to_prepare(triangles, static_cast<double>(prepared.image_bytes())));
    return PreparedMesh{std::move(prepared), placed.origin, placed.patch_names, std::move(placed.patches)};
  });
}

Faceted read_faceted_shape(const Setting& body, const FlowCase& flow) {
  require_dimensions(body, flow.dimensions());
  Faceted shape(stored_surface(body, flow));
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
    if (units.dimensions == 2) return fmt::format("{:.5g}{}{:.5g}", point.x, separator, point.y);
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
    remedy = "the file has no unit: for a mesh in millimetres and a case in metres, give scale = 0.001";
  if (mesh.bounds().longest_side() < 2) remedy = "the file has no unit: raise its `scale`, or lower domain.cell_size";
  return fmt::format("the mesh measures {}, and the box {}; {}", describe_extent(mesh.original().bounds(), flow.units),
                     describe_extent({{}, to_point(flow.grid.size)}, flow.units), remedy);
}

}  // namespace tacit::lbm
