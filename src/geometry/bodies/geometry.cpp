#include "geometry/bodies/geometry.hpp"

#include <algorithm>

#include "geometry/bodies/images.hpp"

namespace tacit::bodies {
namespace {

using surface::Bounds;
using surface::infinity;

/// Cut off far away, since a tree needs finite boxes, and with a margin for what lies on the surface.
Bounds finite_extent(const Shape& shape) {
  constexpr double far = 1e18;
  Bounds extent = bounds(shape).grown(1e-6);
  for (int axis = 0; axis < 3; ++axis) {
    extent.min[axis] = std::clamp(extent.min[axis], -far, far);
    extent.max[axis] = std::clamp(extent.max[axis], -far, far);
  }
  return extent;
}

void keep_first(std::optional<Hit>& first, Hit hit) {
  if (hit.fraction <= 1 && (!first || std::pair(hit.fraction, hit.body) < std::pair(first->fraction, first->body)))
    first = hit;
}

/// Lays the runs of all bodies over each other.
class RowClassifier {
 public:
  RowClassifier(Index begin, Index end) : begin_(begin), end_(end) {}

  void add(int body, Fluid fluid, RowRuns& runs) {
    for (const Range& run : runs.near_surface) add(near_wall, run);
    if (fluid == Fluid::outside) {
      for (const Range& run : runs.inside) add(body, run);
    } else {
      add_gaps(body, runs.inside);
    }
    runs.inside.clear();
    runs.near_surface.clear();
  }

  std::vector<RowPart> parts() {
    edges_.push_back({end_, near_wall, true});
    std::sort(edges_.begin(), edges_.end(), [](const Edge& a, const Edge& b) { return a.x < b.x; });
    std::vector<RowPart> parts;
    std::vector<int> layers;
    Index x = begin_;
    for (const Edge& edge : edges_) {
      if (edge.x > x) {
        const auto top = std::min_element(layers.begin(), layers.end());
        const bool beside_wall = top != layers.end() && *top == near_wall;
        const std::optional<int> body = top == layers.end() || beside_wall ? std::nullopt : std::optional(*top);
        if (parts.empty() || parts.back().body != body || parts.back().beside_wall != beside_wall)
          parts.push_back({x, x, body, beside_wall});
        parts.back().end = x = edge.x;
      }
      if (edge.opens) {
        layers.push_back(edge.layer);
      } else {
        layers.erase(std::find(layers.begin(), layers.end(), edge.layer));
      }
    }
    return parts;
  }

 private:
  /// Lies under those of all bodies.
  static constexpr int near_wall = std::numeric_limits<int>::max();

  struct Edge {
    Index x;
    int layer;
    bool opens;
  };

  void add(int layer, Range run) {
    if (run.begin < run.end) edges_.insert(edges_.end(), {{run.begin, layer, true}, {run.end, layer, false}});
  }

  void add_gaps(int layer, std::vector<Range>& runs) {
    std::sort(runs.begin(), runs.end(), [](Range a, Range b) { return a.begin < b.begin; });
    Index reached = begin_;
    for (const Range& run : runs) {
      add(layer, {reached, run.begin});
      reached = std::max(reached, run.end);
    }
    add(layer, {reached, end_});
  }

  Index begin_;
  Index end_;
  std::vector<Edge> edges_;
};

}  // namespace

double Geometry::Container::depth(Point point) const {
  double nearest = infinity;
  for (const Shape& image : images) {
    if (bounds(image).distance(point) <= std::max(nearest, 0.0))
      nearest = std::min(nearest, signed_distance(image, point));
  }
  return -nearest;
}

double Geometry::Container::first_wall(Point start, Point step) const {
  SegmentHits hits;
  for (const Shape& image : images) intersect(image, start, step, Fluid::inside, hits);
  // The way stays in the fluid for as long as one image takes over from another.
  double reached = 0;
  for (double before = -1; reached > before;) {
    before = reached;
    for (const Chord& chord : hits.fluid) {
      if (chord.enter <= reached + shortest_chord) reached = std::max(reached, chord.leave);
    }
  }
  return std::min(reached, hits.first_wall);
}

Geometry::Geometry(const std::vector<Solid>& bodies, const Grid& grid, int level) {
  for (int body = 0; body < std::ssize(bodies); ++body) {
    if (!bodies[body].is_fixed) continue;
    std::vector<Shape> images = images_of(bodies[body].shape, grid);
    for (Shape& image : images) image = scaled(image, std::ldexp(1, level));
    if (bodies[body].holds_fluid) {
      containers_.push_back({body, std::holds_alternative<Faceted>(images[0]), std::move(images)});
    } else {
      for (const Shape& image : images)
        obstacles_.push_back({bodies[body].is_body ? body : no_body, image, finite_extent(image)});
    }
  }
  index_obstacles();
}

void Geometry::index_obstacles() {
  std::vector<Bounds> extents;
  extents.reserve(obstacles_.size());
  for (const Obstacle& obstacle : obstacles_) extents.push_back(obstacle.extent);
  index_ = std::make_shared<surface::BoundsTree>(extents, 1);
}

template <class Visit>
void Geometry::for_each_obstacle(const Bounds& region, Visit visit) const {
  if (index_) return index_->search(0, region, [&](int n) { visit(obstacles_[n]); });
  for (const Obstacle& obstacle : obstacles_) {
    if (obstacle.extent.overlaps(region)) visit(obstacle);
  }
}

Geometry Geometry::near(const Box& cells) const {
  const Bounds region = Bounds{to_point(cells.lo), to_point(cells.hi)}.grown(link_reach);
  Geometry subset;
  for_each_obstacle(region, [&](const Obstacle& obstacle) {
    subset.obstacles_.push_back({obstacle.body, restricted(obstacle.shape, cells), obstacle.extent});
  });
  if (index_) {
    std::sort(subset.obstacles_.begin(), subset.obstacles_.end(),
              [](const Obstacle& a, const Obstacle& b) { return a.body < b.body; });
  }
  for (const Container& container : containers_) {
    subset.containers_.push_back({container.body, container.is_mesh, {}});
    for (const Shape& image : container.images) {
      if (bounds(image).overlaps(region)) subset.containers_.back().images.push_back(restricted(image, cells));
    }
  }
  return subset;
}

Geometry Geometry::only(int body) const {
  Geometry subset;
  const auto first_from = [&](int number) {
    return std::partition_point(obstacles_.begin(), obstacles_.end(),
                                [&](const Obstacle& obstacle) { return obstacle.body < number; });
  };
  subset.obstacles_.assign(first_from(body), first_from(body + 1));
  std::copy_if(containers_.begin(), containers_.end(), std::back_inserter(subset.containers_),
               [&](const Container& container) { return container.body == body; });
  subset.index_obstacles();
  return subset;
}

double Geometry::distance(Point point) const {
  double nearest = infinity;
  for (const Container& container : containers_) nearest = std::min(nearest, container.depth(point));
  const auto may_be_nearer = [&](double distance) { return distance <= std::max(nearest, 0.0); };
  const auto measure = [&](int n) { nearest = std::min(nearest, signed_distance(obstacles_[n].shape, point)); };
  if (index_) index_->search_outwards(point, may_be_nearer, measure);
  for (int n = 0; !index_ && n < std::ssize(obstacles_); ++n) {
    if (may_be_nearer(obstacles_[n].extent.distance(point))) measure(n);
  }
  return nearest;
}

std::optional<Hit> Geometry::solid_at(Point point) const {
  std::optional<Hit> first;
  const auto comes_first = [&](int body) { return !first || body < first->body; };
  const auto take = [&](int body, bool is_mesh) { first = Hit{body, is_mesh ? 0.5 : 1}; };
  for (const Container& container : containers_) {
    const auto holds_point = [&](const Shape& image) { return holds(image, point, Fluid::inside); };
    if (comes_first(container.body) && std::none_of(container.images.begin(), container.images.end(), holds_point))
      take(container.body, container.is_mesh);
  }
  for_each_obstacle({point, point}, [&](const Obstacle& obstacle) {
    if (comes_first(obstacle.body) && holds(obstacle.shape, point, Fluid::outside))
      take(obstacle.body, std::holds_alternative<Faceted>(obstacle.shape));
  });
  return first;
}

std::optional<int> Geometry::body_at(Point point) const {
  const std::optional<Hit> solid = solid_at(point);
  return solid ? std::optional(solid->body) : std::nullopt;
}

std::vector<RowPart> Geometry::scan_row(Index3 first, Index end) const {
  if (first.x >= end) return {};
  const Bounds region = reach_of(single_cell(first).with(0, first.x, end));
  RowClassifier classifier(first.x, end);
  RowRuns runs;
  for (const Container& container : containers_) {
    for (const Shape& image : container.images) {
      if (bounds(image).overlaps(region)) scan(image, first, end, Fluid::inside, runs);
    }
    classifier.add(container.body, Fluid::inside, runs);
  }
  for_each_obstacle(region, [&](const Obstacle& obstacle) {
    scan(obstacle.shape, first, end, Fluid::outside, runs);
    classifier.add(obstacle.body, Fluid::outside, runs);
  });
  return classifier.parts();
}

std::optional<Hit> Geometry::first_hit(Point start, Point step) const {
  std::optional<Hit> first;
  for (const Container& container : containers_) keep_first(first, {container.body, container.first_wall(start, step)});
  for_each_obstacle(surface::bounds_between(start, start + step), [&](const Obstacle& obstacle) {
    SegmentHits hits;
    intersect(obstacle.shape, start, step, Fluid::outside, hits);
    keep_first(first, {obstacle.body, hits.first_wall});
  });
  return first;
}

std::optional<Hit> Geometry::cut_of_link(Index3 cell, Index3 step) const {
  const Point start = centre_of(cell);
  const Point way = to_point(step);
  // Most links pass every triangle by, and then need no costly test of the neighbour.
  bool may_be_cut = false;
  const auto consider = [&](const Shape& image) { may_be_cut = may_be_cut || may_meet(image, start, way); };
  for (const Container& container : containers_)
    std::for_each(container.images.begin(), container.images.end(), consider);
  for_each_obstacle(surface::bounds_between(start, start + way), [&](const Obstacle& near) { consider(near.shape); });
  if (!may_be_cut) return std::nullopt;
  const std::optional<Hit> hit = first_hit(start, way);
  return hit ? hit : solid_at(start + way);
}

}  // namespace tacit::bodies
