#include "lbm/geometry.hpp"

#include <algorithm>
#include <limits>

namespace tacit::lbm {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double on_surface = 1e-9;      // cells; well above the round-off in a position
constexpr double shortest_chord = 1e-5;  // of a link; a tangent's round-off gives about its square root

/// Moves a shape by whole periods to the box. A cuboid that spans a period gets no ends there.
Shape brought_home(Shape shape, const Grid& grid) {
  Point shift;
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid.periodic[axis]) continue;
    const auto period = static_cast<double>(grid.size[axis]);
    auto* cuboid = std::get_if<Cuboid>(&shape);
    if (cuboid != nullptr && cuboid->max[axis] - cuboid->min[axis] > period - on_surface) {
      cuboid->min[axis] = -infinity;
      cuboid->max[axis] = infinity;
    } else {
      const double centre =
          cuboid != nullptr ? (cuboid->min[axis] + cuboid->max[axis]) / 2 : std::get<Round>(shape).center[axis];
      shift[axis] = -std::floor(centre / period) * period;
    }
  }
  return shifted(shape, shift);
}

std::vector<Shape> images_of(const Shape& shape, const Grid& grid) {
  const Shape home = brought_home(shape, grid);
  const auto* round = std::get_if<Round>(&home);
  Box periods = single_cell({});
  for (int axis = 0; axis < 3; ++axis) {
    const bool same_all_along =
        round != nullptr ? std::abs(round->axis[axis]) == 1 : std::isinf(bounds(home).max[axis]);
    if (grid.periodic[axis] && !same_all_along) periods = periods.with(axis, -1, 2);
  }
  std::vector<Shape> images;
  for_each_cell(periods, [&](Index3 n) {
    images.push_back(shifted(home, to_point({n.x * grid.size.x, n.y * grid.size.y, n.z * grid.size.z})));
  });
  return images;
}

bool reaches(const Shape& shape, const Box& cells) {
  const Cuboid extent = bounds(shape);
  for (int axis = 0; axis < 3; ++axis) {
    if (extent.min[axis] > to_point(cells.hi)[axis] + Geometry::link_reach) return false;
    if (extent.max[axis] < to_point(cells.lo)[axis] - Geometry::link_reach) return false;
  }
  return true;
}

}  // namespace

double Geometry::Solid::distance(Point point) const {
  double nearest = infinity;
  for (const Shape& image : images) nearest = std::min(nearest, signed_distance(image, point));
  return holds_fluid ? -nearest : nearest;
}

double Geometry::Solid::entry(Point start, Point step) const {
  if (!holds_fluid) {
    double first = infinity;
    for (const Shape& image : images) {
      const Chord inside = chord(image, start, step);
      const double enter = std::max(inside.enter, 0.0);
      if (std::min(inside.leave, 1.0) - enter > shortest_chord) first = std::min(first, enter);
    }
    return first;
  }
  // The way stays in the fluid for as long as one image takes over from another.
  double reached = 0;
  for (double before = -1; reached > before;) {
    before = reached;
    for (const Shape& image : images) {
      const Chord inside = chord(image, start, step);
      if (inside.enter <= reached + shortest_chord) reached = std::max(reached, inside.leave);
    }
  }
  return reached < 1 - shortest_chord ? reached : infinity;
}

Geometry::Geometry(const std::vector<Body>& bodies, const Grid& grid, int level) {
  for (int body = 0; body < std::ssize(bodies); ++body) {
    std::vector<Shape> images = images_of(bodies[body].shape, grid);
    for (Shape& image : images) image = scaled(image, std::ldexp(1, level));
    solids_.push_back({body, bodies[body].holds_fluid, std::move(images)});
  }
}

Geometry Geometry::near(const Box& cells) const {
  Geometry subset;
  for (const Solid& solid : solids_) {
    Solid kept{solid.body, solid.holds_fluid, {}};
    std::copy_if(solid.images.begin(), solid.images.end(), std::back_inserter(kept.images),
                 [&](const Shape& image) { return reaches(image, cells); });
    if (kept.holds_fluid || !kept.images.empty()) subset.solids_.push_back(std::move(kept));
  }
  return subset;
}

Geometry Geometry::only(int body) const {
  Geometry subset;
  std::copy_if(solids_.begin(), solids_.end(), std::back_inserter(subset.solids_),
               [&](const Solid& solid) { return solid.body == body; });
  return subset;
}

double Geometry::distance(Point point) const {
  double nearest = infinity;
  for (const Solid& solid : solids_) nearest = std::min(nearest, solid.distance(point));
  return nearest;
}

std::optional<int> Geometry::body_at(Point point) const {
  for (const Solid& solid : solids_) {
    if (solid.distance(point) <= on_surface) return solid.body;
  }
  return std::nullopt;
}

std::vector<RowPart> Geometry::scan_row(Index3 first, Index end) const {
  std::vector<RowPart> parts;
  while (first.x < end) {
    const double clearance = distance(centre_of(first)) - link_reach;
    const auto length = static_cast<Index>(std::clamp(clearance, 1.0, static_cast<double>(end - first.x)));
    const std::optional<int> body = body_at(centre_of(first));
    const bool beside_wall = !body && clearance <= 0;
    if (parts.empty() || parts.back().body != body || parts.back().beside_wall != beside_wall)
      parts.push_back({first.x, first.x, body, beside_wall});
    parts.back().end = first.x += length;
  }
  return parts;
}

std::optional<Hit> Geometry::first_hit(Point start, Point step) const {
  std::optional<Hit> first;
  for (const Solid& solid : solids_) {
    const double fraction = solid.entry(start, step);
    if (fraction < (first ? first->fraction : infinity)) first = Hit{solid.body, fraction};
  }
  return first;
}

std::optional<Hit> Geometry::cut_of_link(Index3 cell, Index3 step) const {
  if (const std::optional<Hit> hit = first_hit(centre_of(cell), to_point(step))) return hit;
  if (const std::optional<int> body = body_at(centre_of(cell + step))) return Hit{*body, 1};
  return std::nullopt;
}

}  // namespace tacit::lbm
