#include "geometry/surface/surface.hpp"

#include <tuple>

#include "core/hash.hpp"
#include "geometry/surface/nesting.hpp"
#include "geometry/surface/two_sided.hpp"

namespace tacit::surface {
namespace {

constexpr auto everywhere = [](int /*node*/) { return true; };

double end_tolerance(const Bounds& mesh) { return 1e-6 * mesh.longest_side(); }

/// Where a hole is a hole, and not the end of a body that goes on beyond the domain or into its next period.
Bounds interior_of(Bounds domain, Point periods, const std::vector<Point>& vertices) {
  Bounds mesh;
  for (const Point& vertex : vertices) mesh.include(vertex);
  for (int axis = 0; axis < 3; ++axis) {
    if (periods[axis] == 0) continue;
    domain.min[axis] = mesh.centre()[axis] - periods[axis] / 2;
    domain.max[axis] = mesh.centre()[axis] + periods[axis] / 2;
  }
  return domain.grown(-end_tolerance(mesh));
}

BoundsTree tree_of_faces(const TriangleMesh& mesh) {
  std::vector<Bounds> boxes(mesh.faces.size());
  for (int face = 0; face < mesh.face_count(); ++face) boxes[face] = mesh.triangle(face).bounds();
  return {boxes, 4};
}

std::uint64_t hash_of_faces(const TriangleMesh& mesh, Index count) {
  std::uint64_t sum = 0;
  for (int face = 0; face < count; ++face) {
    const Point centroid = mesh.triangle(face).centroid();
    sum += hash_element(hash_element(hash_element(0, centroid.x), centroid.y), centroid.z);
  }
  return sum;
}

/// Its origin is the same for all points of a row, and so are the bits of its crossings.
Line row_through(Point point) { return {{0, point.y, point.z}, {1, 0, 0}}; }

}  // namespace

Surface::Surface(TriangleMesh mesh, const Bounds& domain, Point periods, std::span<const Point> sealed_near) {
  drop_second_sides(mesh);
  triangle_count_ = mesh.face_count();
  const Bounds interior = interior_of(domain, periods, mesh.vertices);
  Parts all = find_parts(std::move(mesh), interior);
  for (const Point& point : sealed_near) {
    for (const std::size_t hole : holes_near(all.holes, point)) seal(all.holes[hole], all);
  }
  tree_ = tree_of_faces(all.mesh);
  hollow_out(all, tree_);
  parts_end_ = ConstArray(tree_.fold([&](int face) { return all.part(face).bounds.max.x; },
                                     [](double a, double b) { return std::max(a, b); }));
  holes_ = Holes(all);
  open_edges_ = all.open_edges;
  hash_ = hash_of_faces(all.mesh, triangle_count_);
  vertices_ = ConstArray(std::move(all.mesh.vertices));
  faces_ = ConstArray(std::move(all.mesh.faces));
  roles_ = ConstArray(all.roles);
  part_of_ = ConstArray(std::move(all.part_of));
  parts_ = ConstArray(std::move(all.parts));
  hole_list_ = ConstArray(std::move(all.holes));
  for (int axis = 0; axis < 3; ++axis) {
    if (periods[axis] > 0) mark_caps(axis, periods[axis], all.roles);
  }
  roles_ = ConstArray(std::move(all.roles));
}

/// The flat ends of the mesh, as far as its image in the next period goes on from them.
void Surface::mark_caps(int axis, double period, std::vector<Role>& roles) const {
  const double tolerance = end_tolerance(bounds());
  for (const double outwards : {-1, 1}) {
    Bounds end = bounds();
    end.min[axis] = end.max[axis] = outwards < 0 ? end.min[axis] : end.max[axis];
    end = end.grown(tolerance);
    tree_.search(0, end, [&](int face) {
      const Triangle facet = triangle(face);
      if (roles[face] != Role::closed || !end.contains(facet.bounds())) return;
      Point beyond = facet.centroid();
      beyond[axis] += outwards * (4 * tolerance - period);
      if (winding(beyond) > 0) roles[face] = Role::cap;
    });
  }
}

double Surface::volume() const {
  double sum = 0;
  for (const Part& one : parts_.values()) sum += one.volume;
  return sum;
}

Point Surface::centroid() const {
  const bool has_volume = volume() > 1e-6 * std::pow(bounds().longest_side(), 3);
  Point moment;
  double total = 0;
  for (const Part& one : parts_.values()) {
    const double weight = has_volume ? one.volume : one.area;
    moment = moment + weight * one.centroid;
    total += weight;
  }
  return total > 0 ? (1 / total) * moment : bounds().centre();
}

std::vector<Triangle> Surface::across(const Hole& hole) const {
  std::vector<Triangle> facets;
  for (int face = hole.first_face; face < hole.end_face; ++face) facets.push_back(triangle(face));
  return facets;
}

Surface::FlatFace Surface::flat_face_with(int first) const {
  constexpr double cosine_of_2_degrees = 0.9994;
  constexpr double cosine_of_25_degrees = 0.906;
  const Point facing = triangle(first).area();
  FlatFace flat{{first}};
  for (std::vector waiting{first}; !waiting.empty();) {
    const int face = waiting.back();
    waiting.pop_back();
    tree_.search(0, triangle(face).bounds(), [&](int other) {
      if (std::ranges::find_first_of(faces_[other], faces_[face]) == faces_[other].end()) return;
      const double cosine = dot(triangle(other).area(), facing) / (norm(triangle(other).area()) * norm(facing));
      if (cosine > cosine_of_2_degrees && flat.faces.insert(other).second) waiting.push_back(other);
      if (cosine <= cosine_of_2_degrees && cosine > cosine_of_25_degrees) flat.has_sharp_rim = false;
    });
  }
  return flat;
}

std::vector<Triangle> Surface::flat_face_near(Point point) const {
  std::vector<std::pair<double, int>> candidates;
  tree_.search(0, Bounds{point, point}.grown(4 * distance(point, infinity) + 1e-3 * bounds().longest_side()),
               [&](int face) { candidates.emplace_back(triangle(face).distance(point), face); });
  std::ranges::sort(candidates);
  FlatFace chosen = flat_face_with(candidates.at(0).second);
  std::set<int> seen = chosen.faces;
  for (auto next = candidates.begin(); next != candidates.end() && !chosen.has_sharp_rim; ++next) {
    if (seen.contains(next->second)) continue;
    const FlatFace flat = flat_face_with(next->second);
    seen.insert(flat.faces.begin(), flat.faces.end());
    if (flat.has_sharp_rim) chosen = flat;
  }
  if (roles_[*chosen.faces.begin()] == Role::lid) return {};
  std::vector<Triangle> facets(chosen.faces.size());
  std::ranges::transform(chosen.faces, facets.begin(), [&](int face) { return triangle(face); });
  return facets;
}

template <class Enter, class Visit>
void Surface::search(const Bounds& region, const Patch& patch, const Enter& enter, const Visit& visit) const {
  const auto enter_region = [&](int node) { return tree_.box(node).overlaps(region) && enter(node); };
  if (!patch.region.contains(region)) return tree_.search(0, enter_region, visit);
  for (const int node : patch.nodes) tree_.search(node, enter_region, visit);
}

int Surface::winding(Point point) const {
  if (!bounds().contains(point)) return 0;
  const Line row = row_through(point);
  int sum = 0;
  // The row leaves a part that lies wholly before the point as often as it enters it.
  const auto may_hold_point = [&](int node) { return parts_end_[node] >= point.x; };
  search({{-infinity, point.y, point.z}, point}, {}, may_hold_point, [&](int face) {
    if (roles_[face] == Role::sheet || part(face).bounds.max.x < point.x) return;
    const std::optional<LineHit> hit = row.intersect(triangle(face));
    if (hit && hit->at < point.x) sum += hit->sign;
  });
  return sum - holes_.winding(point);
}

bool Surface::is_winding_stepwise_in(const Bounds& region) const {
  if (holes_.are_negligible_in(region) || !bounds().overlaps(region)) return true;
  // Shells that lie over each other may push the solid out through a hole, and then it ends at the bounds.
  return holes_.are_steady_in(region) && (bounds().contains(region) || holes_.winding(region.centre()) == 0);
}

double Surface::distance(Point point, double exact_within) const {
  double nearest = infinity;
  double nearest_skipped = infinity;
  const auto is_near_enough = [&](double distance) {
    if (distance < std::max(0.92 * nearest, std::min(nearest, exact_within))) return true;
    nearest_skipped = std::min(nearest_skipped, distance);
    return false;
  };
  tree_.search_outwards(point, is_near_enough, [&](int face) {
    if (roles_[face] != Role::cap) nearest = std::min(nearest, triangle(face).distance(point));
  });
  return std::min(nearest, nearest_skipped);
}

std::vector<Crossing> Surface::crossings(Point from, Point to, const Patch& patch) const {
  std::vector<Crossing> found;
  if (from == to) return found;
  const bool backwards = std::tie(to.x, to.y, to.z) < std::tie(from.x, from.y, from.z);
  if (backwards) std::swap(from, to);
  const Line line(from, to - from);
  search(bounds_between(from, to).grown(1e-12 * bounds().longest_side()), patch, everywhere, [&](int face) {
    const Triangle facet = triangle(face);
    const std::optional<LineHit> hit = line.intersect(facet);
    if (hit && hit->at >= 0 && hit->at <= 1 && roles_[face] != Role::lid)
      found.push_back({*hit, roles_[face], facet.area()});
  });
  std::sort(found.begin(), found.end(), [](const Crossing& a, const Crossing& b) {
    return std::tie(a.at, a.sign, a.role) < std::tie(b.at, b.sign, b.role);
  });
  if (!backwards) return found;
  std::reverse(found.begin(), found.end());
  for (Crossing& crossing : found) crossing = {{1 - crossing.at, -crossing.sign}, crossing.role, crossing.normal};
  return found;
}

std::vector<LineHit> Surface::steps_along_x(Point from, double end, const Patch& patch) const {
  const Line row = row_through(from);
  std::vector<LineHit> steps;
  search({from, {end, from.y, from.z}}, patch, everywhere, [&](int face) {
    if (roles_[face] == Role::sheet || roles_[face] == Role::lid) return;
    const std::optional<LineHit> hit = row.intersect(triangle(face));
    if (hit && hit->at >= from.x && hit->at < end) steps.push_back(*hit);
  });
  std::sort(steps.begin(), steps.end(), [](const LineHit& a, const LineHit& b) { return a.at < b.at; });
  return steps;
}

std::vector<Bounds> Surface::cover(const Bounds& region, double slack, const Patch& patch) const {
  std::vector<Bounds> boxes;
  const auto take_or_enter = [&](int node) {
    const Bounds& box = tree_.box(node);
    if (box.longest_side() < slack) boxes.push_back(box);
    return box.longest_side() >= slack;
  };
  search(region, patch, take_or_enter, [&](int face) {
    const Triangle facet = triangle(face);
    Bounds box = facet.bounds();
    if (roles_[face] == Role::lid || !box.overlaps(region)) return;
    if (box.longest_side() >= slack) box = facet.bounds_within(region);
    if (box.min.x <= box.max.x) boxes.push_back(box);
  });
  return boxes;
}

Patch Surface::patch(const Bounds& region, const Patch& wider) const {
  Patch narrower{region, {}};
  const auto take_or_enter = [&](int node) {
    const bool is_small = tree_.is_leaf(node) || 2 * tree_.box(node).longest_side() < region.longest_side();
    if (is_small) narrower.nodes.push_back(node);
    return !is_small;
  };
  search(region, wider, take_or_enter, [](int) {});
  return narrower;
}

}  // namespace tacit::surface
