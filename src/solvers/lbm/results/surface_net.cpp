#include "solvers/lbm/results/surface_net.hpp"

#include <bit>
#include <unordered_map>

namespace tacit::lbm {
namespace {

/// Negative for a slanted link.
int axis_along(const WallSample& link) {
  const Point c = directions[link.direction].velocity;
  return dot(c, c) > 1 ? -1 : c.x != 0 ? 0 : c.y != 0 ? 1 : 2;
}

/// Calls visit(corner) for the cells' corners around the middle of a link: anticlockwise, as the fluid sees a facet.
template <class Visit>
void for_each_corner(const WallSample& link, int dimensions, Visit visit) {
  const auto& [c, step] = directions[link.direction];
  const Index3 first = link.at() + step;
  const int axis = axis_along(link);
  if (axis < 0) {
    Box corners = single_cell(first);
    for (int a = 0; a < dimensions; ++a) corners.hi[a] += c[a] == 0 ? 1 : 0;
    return for_each_cell(corners, visit);
  }
  Index3 u;
  Index3 v;
  u[(axis + 1) % dimensions] = v[(axis + 2) % 3] = 1;
  if (dimensions == 2) {
    const bool ascends = (axis == 0) == (c[axis] < 0);
    visit(ascends ? first : first + u);
    return visit(ascends ? first + u : first);
  }
  if (c[axis] > 0) std::swap(u, v);
  for (const Index3 corner : {first, first + u, first + u + v, first + v}) visit(corner);
}

/// The cells around a corner, numbered with a bit for each axis, and the cut links between them.
class CornerCells {
 public:
  static unsigned number_of(Index3 cell, Index3 corner) {
    return (cell.x == corner.x ? 1U : 0U) + (cell.y == corner.y ? 2U : 0U) + (cell.z == corner.z ? 4U : 0U);
  }

  void cut(unsigned cell, unsigned axis) { cuts_ |= link_bit(cell, axis); }

  /// The lowest of the cells that uncut links lead to. It tells the two sides of a sheet apart.
  int side_of(unsigned cell, unsigned dimensions) const {
    unsigned reached = 1U << cell;
    for (unsigned before = 0; reached != before;) {
      before = reached;
      for (unsigned rest = before; rest != 0; rest &= rest - 1) {
        const unsigned from = std::countr_zero(rest);
        for (unsigned axis = 0; axis < dimensions; ++axis)
          reached |= (cuts_ & link_bit(from, axis)) == 0 ? 1U << (from ^ 1U << axis) : 0;
      }
    }
    return std::countr_zero(reached);
  }

 private:
  static unsigned link_bit(unsigned cell, unsigned axis) { return 1U << (8 * axis + (cell & ~(1U << axis))); }

  unsigned cuts_ = 0;
};

/// The part of a way that stays on the surface, judged by what lies behind its start.
Point along_surface(Point start, Point way, const Geometry& solids, int dimensions) {
  const double behind = solids.distance(start - way);
  Point normal;
  for (int axis = 0; axis < dimensions; ++axis) {
    Point step;
    step[axis] = 0.01;
    normal[axis] = solids.distance(start - way + step) - behind;
  }
  return norm(normal) > 0 ? way - (solids.distance(start) - behind) / norm(normal) * normal : way;
}

/// Where the links around a corner are cut, relative to it.
class Crossings {
 public:
  void add(const WallSample& link, int axis, Index3 corner) {
    const Point offset =
        centre_of(link.at()) + double{link.fraction} * directions[link.direction].velocity - to_point(corner);
    sum_ = sum_ + offset;
    is_square_ = is_square_ && (counts_[axis] == 0 || std::abs(offset[axis] - planes_[axis]) < 1e-5);
    planes_[axis] = offset[axis];
    ++counts_[axis];
  }

  /// An edge between faces across the axes stays sharp, if the body `has_edges`.
  Point place(Point corner, const Geometry& solids, bool has_edges, int dimensions) const {
    const int count = counts_.x + counts_.y + counts_.z;
    Point middle = corner + (1.0 / count) * sum_;
    Point edge = middle;
    for (int axis = 0; axis < dimensions; ++axis) {
      // The surface ends here, at a face, an opening, a seam or another body, and is carried on towards the corner.
      if (counts_[axis] == 0 && std::abs(sum_[axis]) > 0.49 * count) {
        Point way;
        way[axis] = corner[axis] - middle[axis];
        middle = middle + along_surface(middle, way, solids, dimensions);
      }
      edge[axis] = counts_[axis] == 0 ? middle[axis] : corner[axis] + planes_[axis];
    }
    const bool may_be_edge = has_edges && is_square_ && std::max({counts_.x, counts_.y, counts_.z}) < count;
    return may_be_edge && std::abs(solids.distance(edge)) < 1e-3 ? edge : middle;
  }

 private:
  Point sum_;
  Point planes_;  ///< Along each axis, of the links along it.
  Vec3<int> counts_;
  bool is_square_ = true;
};

/// Finds the nodes of a net by corner and side.
class NetNodes {
 public:
  NetNodes(std::span<const WallSample> links, const Level& level)
      : dimensions_(level.flow.dimensions()), grid_(level.grid) {
    for_each_facet_corner(links, [&](const WallSample& link, int axis, Index3 corner) {
      cells_[number_of(grid_.wrap(corner))].cut(CornerCells::number_of(link.at(), corner), axis);
    });
    for_each_facet_corner(links, [&](const WallSample& link, int axis, Index3 corner) {
      const auto [known, is_new] = nodes_.try_emplace(key(link, corner), static_cast<int>(crossings_.size()));
      if (is_new) crossings_.emplace_back();
      crossings_[known->second].add(link, axis, corner);
    });
  }

  const std::vector<Crossings>& crossings() const { return crossings_; }

  /// A slanted link may graze a body where no other is cut.
  std::optional<int> find(const WallSample& link, Index3 corner) const {
    const auto found = nodes_.find(key(link, corner));
    return found != nodes_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  template <class Visit>
  void for_each_facet_corner(std::span<const WallSample> links, Visit visit) const {
    for (const WallSample& link : links) {
      if (const int axis = axis_along(link); axis >= 0)
        for_each_corner(link, dimensions_, [&](Index3 corner) { visit(link, axis, corner); });
    }
  }

  Index number_of(Index3 corner) const { return Box{{}, grid_.size + Index3{1, 1, 1}}.offset_of(corner); }

  Index key(const WallSample& link, Index3 corner) const {
    const auto around = cells_.find(number_of(grid_.wrap(corner)));
    if (around == cells_.end()) return -1;
    return 8 * around->first + around->second.side_of(CornerCells::number_of(link.at(), corner), dimensions_);
  }

  int dimensions_;
  Grid grid_;
  std::unordered_map<Index, CornerCells> cells_;
  std::unordered_map<Index, int> nodes_;
  std::vector<Crossings> crossings_;
};

Point vector_area(std::span<const int> corners, std::span<const Point> points) {
  if (corners.size() == 2) return cross(points[corners[1]] - points[corners[0]], {0, 0, 1});
  return 0.5 * cross(points[corners[2]] - points[corners[0]], points[corners[3]] - points[corners[1]]);
}

}  // namespace

SurfaceNet::SurfaceNet(std::span<const WallSample> links, const Level& level) {
  const int dimensions = level.flow.dimensions();
  const Shape& shape = level.flow.bodies[links.front().body].shape;
  const bool has_edges = std::holds_alternative<Cuboid>(shape) || std::holds_alternative<Faceted>(shape);
  const NetNodes found(links, level);
  node_count = found.crossings().size();
  std::unordered_map<Index, int> numbers;  // of the points, by node and image
  for (std::size_t n = 0; n < links.size(); ++n) {
    for_each_corner(links[n], dimensions, [&](Index3 corner) {
      const std::optional<int> node = found.find(links[n], corner);
      if (!node) return;
      const Index image = CornerCells::number_of(level.grid.wrap(corner), corner);
      const auto [known, is_new] = numbers.try_emplace(8 * Index{*node} + image, static_cast<int>(points.size()));
      points_of_links.items.push_back(known->second);
      if (!is_new) return;
      points.push_back(found.crossings()[*node].place(to_point(corner), level.geometry, has_edges, dimensions));
      nodes.push_back(*node);
    });
    points_of_links.close_row();
    if (axis_along(links[n]) < 0) continue;
    const Point area = vector_area(points_at(n), points);
    if (norm(area) > 1e-9) facets.push_back({n, norm(area), (1 / norm(area)) * area});
  }
}

}  // namespace tacit::lbm
