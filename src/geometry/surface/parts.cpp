#include "geometry/surface/parts.hpp"

#include <map>
#include <numbers>
#include <set>

#include "geometry/surface/bounds_tree.hpp"
#include "geometry/surface/disjoint_sets.hpp"
#include "geometry/surface/ground.hpp"
#include "geometry/surface/shells.hpp"

namespace tacit::surface {
namespace {

/// For each group, the edges that its faces run along more often one way than the other.
std::vector<std::vector<Edge>> find_rims(const std::vector<EdgeUse>& uses, const Grouping& groups) {
  std::vector<std::vector<Edge>> rims(groups.count);
  for_each_edge(uses, [&](std::span<const EdgeUse> same) {
    if (same.size() == 2 && same[0].forwards != same[1].forwards) return;
    std::map<int, int> surplus;
    for (const EdgeUse& use : same) surplus[groups.group_of[use.face]] += use.forwards ? 1 : -1;
    const Edge edge = same[0].edge;
    for (const auto& [group, count] : surplus)
      rims[group].insert(rims[group].end(), std::abs(count), count > 0 ? edge : Edge{edge.to, edge.from});
  });
  return rims;
}

/// Open shells that touch are the patches of one cracked surface. None of them can tell its outside by itself.
Grouping join_open_shells(const TriangleMesh& mesh, Grouping shells, const std::vector<std::vector<Edge>>& rims) {
  std::vector<Bounds> boxes(shells.count);
  for (int face = 0; face < mesh.face_count(); ++face)
    boxes[shells.group_of[face]].include(mesh.triangle(face).bounds());
  for (Bounds& box : boxes) box = box.grown(0.01 * box.longest_side());
  const BoundsTree tree(boxes, 4);
  DisjointSets sets(shells.count);
  for (int shell = 0; shell < shells.count; ++shell) {
    if (rims[shell].empty()) continue;
    tree.search(0, boxes[shell], [&](int other) {
      if (!rims[other].empty() && boxes[other].overlaps(boxes[shell])) sets.join(shell, other);
    });
  }
  std::vector<int> numbers(shells.count);
  int count = 0;
  for (int shell = 0; shell < shells.count; ++shell)
    numbers[shell] = sets.set_of(shell) == shell ? count++ : numbers[sets.set_of(shell)];
  for (int& group : shells.group_of) group = numbers[group];
  shells.count = count;
  return shells;
}

bool is_flat(const Part& part) { return std::abs(part.volume) <= 1e-6 * std::pow(part.area, 1.5); }

/// Volumes are those of cones from the middle of the area, which also means something for a part with holes.
std::vector<Part> measure_parts(const Parts& all, int count, const std::vector<bool>& counted_faces) {
  std::vector<Part> parts(count);
  std::vector<Point> moments(count);
  const auto for_each_face = [&](auto visit) {
    for (int face = 0; face < all.mesh.face_count(); ++face) {
      if (counted_faces[face]) visit(all.mesh.triangle(face), parts[all.part_of[face]], moments[all.part_of[face]]);
    }
  };
  for_each_face([](const Triangle& triangle, Part& part, Point& moment) {
    part.bounds.include(triangle.bounds());
    part.area += norm(triangle.area());
    part.facing = part.facing + triangle.area();
    moment = moment + norm(triangle.area()) * triangle.centroid();
  });
  for (int n = 0; n < count; ++n) {
    parts[n].centroid = parts[n].area > 0 ? (1 / parts[n].area) * moments[n] : parts[n].bounds.centre();
    moments[n] = {};
  }
  for_each_face([](const Triangle& triangle, Part& part, Point& moment) {
    const double volume = triangle.cone_volume(part.centroid);
    part.volume += volume;
    moment = moment + 0.75 * volume * (triangle.centroid() - part.centroid);
  });
  for (int n = 0; n < count; ++n) {
    if (!is_flat(parts[n])) parts[n].centroid = parts[n].centroid + (1 / parts[n].volume) * moments[n];
  }
  return parts;
}

/// Sorts a rim into loops of vertices. At a fork it turns back most sharply, so that a crack gets a slim loop.
std::vector<std::vector<int>> trace_loops(const std::vector<Edge>& rim, const std::vector<Point>& vertices) {
  std::multimap<int, int> unused;
  for (const Edge& edge : rim) unused.emplace(edge.from, edge.to);
  std::vector<std::vector<int>> loops;
  std::vector<int> path;
  std::map<int, std::size_t> place_in_path;
  while (!unused.empty()) {
    if (path.size() <= 1) {
      path = {unused.begin()->first};
      place_in_path = {{path[0], 0}};
    }
    const Point here = vertices[path.back()];
    const Point back = vertices[path[std::max<std::size_t>(path.size(), 2) - 2]] - here;
    const auto turn = [&](int to) { return dot(back, vertices[to] - here) / norm(vertices[to] - here); };
    const auto [first, end] = unused.equal_range(path.back());
    const auto taken = std::max_element(first, end, [&](auto a, auto b) { return turn(a.second) < turn(b.second); });
    const int next = taken->second;
    unused.erase(taken);
    const auto [place, is_new] = place_in_path.emplace(next, path.size());
    if (is_new) {
      path.push_back(next);
      continue;
    }
    loops.emplace_back(path.begin() + static_cast<Index>(place->second), path.end());
    for (; path.back() != next; path.pop_back()) place_in_path.erase(path.back());
  }
  return loops;
}

/// By halving, so that most of the triangles are small.
void cover(std::span<const int> loop, TriangleMesh& mesh) {
  if (loop.size() < 3) return;
  const std::size_t middle = loop.size() / 2;
  mesh.faces.push_back({loop.back(), loop[middle], loop.front()});
  cover(loop.first(middle + 1), mesh);
  cover(loop.subspan(middle), mesh);
}

bool is_crack(const std::vector<int>& loop, const std::vector<Point>& vertices) {
  Point area;
  double perimeter = 0;
  for (std::size_t n = 0; n < loop.size(); ++n) {
    const Triangle sector{vertices[loop[0]], vertices[loop[n]], vertices[loop[(n + 1) % loop.size()]]};
    area = area + sector.area();
    perimeter += norm(sector.c - sector.b);
  }
  return norm(area) <= 2e-4 * perimeter * perimeter;
}

bool lies_beyond(const Bounds& interior, const std::vector<int>& loop, const std::vector<Point>& vertices) {
  Bounds extent;
  for (const int vertex : loop) extent.include(vertices[vertex]);
  return !extent.overlaps(interior);
}

/// A ground's hills and hollows may cancel in its volume, which does not make it a sheet.
bool is_sheet(const Part& part, const std::vector<Edge>& rim, const Bounds& interior, const TriangleMesh& mesh) {
  if (!is_flat(part)) return false;
  if (norm(part.facing) > (1 - 1e-6) * part.area) return true;
  return std::ranges::none_of(trace_loops(rim, mesh.vertices),
                              [&](const std::vector<int>& loop) { return runs_round(interior, loop, mesh.vertices); });
}

void assign_new_faces(Parts& all, int part, Role role) {
  all.roles.resize(all.mesh.faces.size(), role);
  all.part_of.resize(all.mesh.faces.size(), part);
}

/// Returns whether the lids are holes in the part, and not copies of its loose patches, which would cancel them.
bool close_holes(Parts& all, int part, const std::vector<Edge>& rim, const Bounds& interior) {
  double lid_area = 0;
  const std::size_t earlier_holes = all.holes.size();
  for (const std::vector<int>& loop : trace_loops(rim, all.mesh.vertices)) {
    const Role role = lies_beyond(interior, loop, all.mesh.vertices) ? Role::cap : Role::lid;
    if (role == Role::lid && runs_round(interior, loop, all.mesh.vertices)) {
      cover(hang_skirt(loop, interior, all.mesh), all.mesh);
      assign_new_faces(all, part, Role::cap);
      continue;
    }
    const int first = all.mesh.face_count();
    cover(loop, all.mesh);
    assign_new_faces(all, part, role);
    if (!is_crack(loop, all.mesh.vertices))
      all.holes.push_back({{}, {}, first, all.mesh.face_count(), role == Role::lid});
    if (role == Role::cap) continue;
    for (int face = first; face < all.mesh.face_count(); ++face) lid_area += norm(all.mesh.triangle(face).area());
    for (std::size_t n = 0; n < loop.size(); ++n) all.rims.push_back({loop[n], loop[(n + 1) % loop.size()]});
  }
  if (lid_area < 0.6 * all.parts[part].area) return true;
  all.holes.resize(earlier_holes);
  return false;
}

void measure(Hole& hole, const TriangleMesh& mesh) {
  for (int face = hole.first_face; face < hole.end_face; ++face) hole.area = hole.area + mesh.triangle(face).area();
  for (int face = hole.first_face; face < hole.end_face; ++face) {
    const Triangle facet = mesh.triangle(face);
    hole.centre = hole.centre + dot(facet.area(), hole.area) / dot(hole.area, hole.area) * facet.centroid();
  }
}

}  // namespace

Parts find_parts(TriangleMesh mesh, const Bounds& interior) {
  std::vector<EdgeUse> uses = list_edge_uses(mesh);
  const Grouping shells = make_shells_agree(mesh, uses);
  const Grouping groups = join_open_shells(mesh, shells, find_rims(uses, shells));
  const std::vector<std::vector<Edge>> rims = find_rims(uses, groups);

  Parts all{std::move(mesh), {}, groups.group_of};
  std::vector<bool> counted_faces(all.mesh.faces.size(), true);
  all.parts = measure_parts(all, groups.count, counted_faces);
  std::vector roles(groups.count, Role::closed);
  for (int part = 0; part < groups.count; ++part) {
    if (!rims[part].empty())
      roles[part] = is_sheet(all.parts[part], rims[part], interior, all.mesh) ? Role::sheet : Role::open;
  }
  for (const int part : all.part_of) all.roles.push_back(roles[part]);
  for (int part = 0; part < groups.count; ++part) {
    all.open_edges += std::ssize(rims[part]);
    if (roles[part] != Role::open) continue;
    const bool lids_count = close_holes(all, part, rims[part], interior);
    counted_faces.resize(all.mesh.faces.size(), lids_count);
  }
  if (all.open_edges > 0) all.parts = measure_parts(all, groups.count, counted_faces);

  for (int face = 0; face < all.mesh.face_count(); ++face) {
    if (all.part(face).volume < 0) all.mesh.turn_over(face);
  }
  for (Part& part : all.parts) part.volume = std::abs(part.volume);
  for (Hole& hole : all.holes) measure(hole, all.mesh);
  return all;
}

double Hole::distance(Point point) const {
  const Point normal = (1 / norm(area)) * area;
  const double beside = norm(cross(point - centre, normal)) - std::sqrt(norm(area) / std::numbers::pi);
  return std::hypot(dot(point - centre, normal), std::max(beside, 0.0));
}

std::vector<std::size_t> holes_near(std::span<const Hole> holes, Point point) {
  if (holes.empty()) return {};
  const auto encloses = [](const Hole& outer, const Hole& inner) {
    return dot(outer.area, inner.area) < 0 && norm(inner.area) < norm(outer.area) &&
           outer.distance(inner.centre) < 0.02 * std::sqrt(norm(outer.area));
  };
  auto outer = std::ranges::min_element(holes, {}, [&](const Hole& hole) { return hole.distance(point); });
  const auto around = std::ranges::find_if(holes, [&](const Hole& hole) { return encloses(hole, *outer); });
  if (around != holes.end()) outer = around;
  std::vector<std::size_t> found;
  for (std::size_t n = 0; n < holes.size(); ++n) {
    if (&holes[n] == &*outer || encloses(*outer, holes[n])) found.push_back(n);
  }
  return found;
}

void seal(Hole& hole, Parts& all) {
  if (!std::exchange(hole.is_gap, false)) return;
  std::set<int> corners;
  for (int face = hole.first_face; face < hole.end_face; ++face) {
    all.roles[face] = Role::open;
    corners.insert(all.mesh.faces[face].begin(), all.mesh.faces[face].end());
  }
  std::erase_if(all.rims, [&](const Edge& edge) { return corners.contains(edge.from) && corners.contains(edge.to); });
}

}  // namespace tacit::surface
