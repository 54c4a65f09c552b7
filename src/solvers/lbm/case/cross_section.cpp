#include "solvers/lbm/case/cross_section.hpp"

#include <numbers>
#include <numeric>

#include "core/box.hpp"

namespace tacit::lbm {
namespace {

using surface::Aperture;
using surface::Bounds;

/// The nodes of a square grid over part of an aperture's plane, and how far the wetted ones are from the wall.
class PlaneGrid {
 public:
  struct Node {
    Index number;
    Point place;
    /// Along each of `steps`: to the end of the fluid in spacings, or 1 if the next node is wetted.
    std::array<double, 4> reach;
    std::array<Medium, 4> beyond;
  };

  PlaneGrid(const Aperture& aperture, const Bounds& extent, double node_spacing, int dimensions,
            const std::function<Medium(Point)>& medium)
      : spacing(node_spacing), sides(2 * (dimensions - 1)), aperture_(aperture), medium_(medium) {
    const auto count = [&](int axis) { return std::llround(std::ceil(extent.size()[axis] / spacing)) + 4; };
    columns = count(0);
    rows = dimensions == 3 ? count(1) : 1;
    first = extent.centre() - spacing / 2 * to_point({columns - 1, rows - 1, 0});
    std::vector<Medium> media;
    for (Index n = 0; n < columns * rows; ++n) media.push_back(medium_at(place_of(n)));
    for (Index n = 0; n < columns * rows; ++n) {
      if (media[n] == Medium::fluid && !is_on_border(n)) add_node(n, media);
    }
  }

  Index neighbour(const Node& node, int side) const { return node.number + steps[side].x + columns * steps[side].y; }

  double wetted_area() const {
    if (sides == 2) return wetted_length();
    std::vector<const Node*> nodes(columns * rows);
    for (const Node& node : wetted) nodes[node.number] = &node;
    double squares = 0;
    for (Index n = 0; n + columns + 1 < columns * rows; ++n)
      squares += wetted_share({nodes[n], nodes[n + 1], nodes[n + columns + 1], nodes[n + columns]});
    return squares * node_area();
  }
  double node_area() const { return std::pow(spacing, sides / 2); }

  Bounds wetted_extent() const {
    Bounds extent;
    for (const Node& node : wetted) extent.include(node.place);
    return extent.grown(spacing);
  }

  Point first;
  double spacing;
  Index columns;
  Index rows;
  int sides;
  std::vector<Node> wetted;
  bool is_whole = true;  ///< Fluid touches all of the aperture.

 private:
  static constexpr std::array<Index3, 4> steps{{{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}}};

  double wetted_length() const {
    double spacings = 0;
    for (const Node& node : wetted) {
      for (const int side : {0, 1}) spacings += node.beyond[side] == Medium::fluid ? 0.5 : node.reach[side];
    }
    return spacings * spacing;
  }

  /// Of a square, from its corners anticlockwise, which are null where they are dry.
  static double wetted_share(const std::array<const Node*, 4>& corners) {
    constexpr std::array<int, 4> onwards{1, 3, 0, 2};  // the side that leads to the next corner
    std::vector<Point> polygon;
    Point corner;
    for (int n = 0; n < 4; corner = corner + to_point(steps[onwards[n++]])) {
      if (corners[n] == nullptr) continue;
      const auto reached = [&](int side) { return corner + corners[n]->reach[side] * to_point(steps[side]); };
      if (corners[(n + 3) % 4] == nullptr) polygon.push_back(reached(onwards[(n + 1) % 4]));
      polygon.push_back(corner);
      if (corners[(n + 1) % 4] == nullptr) polygon.push_back(reached(onwards[n]));
    }
    double area = 0;
    for (std::size_t n = 0; n < polygon.size(); ++n) area += cross(polygon[n], polygon[(n + 1) % polygon.size()]).z / 2;
    return area;
  }

  Point place_of(Index number) const { return first + spacing * to_point({number % columns, number / columns, 0}); }

  bool is_on_border(Index number) const {
    return (number + 1) % columns < 2 || (rows > 1 && (number / columns + 1) % rows < 2);
  }

  Medium medium_at(Point place) const {
    constexpr double in_front = 0.01;
    const std::optional<Point> point = aperture_.point_at(place.x, place.y);
    const Medium found = medium_(point.value_or(aperture_.from_plane(place)) + in_front * aperture_.axis());
    return !point && found == Medium::fluid ? Medium::solid : found;
  }

  void add_node(Index number, const std::vector<Medium>& media) {
    Node& node = wetted.emplace_back(Node{number, place_of(number), {1, 1, 1, 1}, {}});
    for (int side = 0; side < sides; ++side) {
      const Index next = neighbour(node, side);
      if (media[next] == Medium::fluid && !is_on_border(next)) continue;
      node.beyond[side] = Medium::solid;
      double inside = 0;
      for (double part = 0.5; part > 1e-4; part /= 2) {
        const Medium found = medium_at(node.place + (inside + part) * spacing * to_point(steps[side]));
        found == Medium::fluid ? void(inside += part) : void(node.beyond[side] = found);
      }
      node.reach[side] = inside + 1e-4;
      is_whole = is_whole && !aperture_.point_at(place_of(next).x, place_of(next).y);
    }
  }

  const Aperture& aperture_;
  const std::function<Medium(Point)>& medium_;
};

PlaneGrid cover_wetted_part(const Aperture& aperture, int dimensions, const std::function<Medium(Point)>& medium) {
  const auto spacing_for = [&](double area) { return dimensions == 3 ? std::sqrt(area / 4000) : area / 200; };
  const auto cover = [&](Bounds extent, double area) {
    constexpr double most_across = 1000;
    if (dimensions == 2) extent.min.y = extent.max.y = 0;
    extent.min.z = extent.max.z = 0;
    return PlaneGrid(aperture, extent, std::max(spacing_for(area), extent.longest_side() / most_across), dimensions,
                     medium);
  };
  PlaneGrid grid = cover(aperture.extent(), dimensions == 3 ? aperture.area() : aperture.extent().size().x);
  // A disc may be far larger than the vessel that it cuts.
  if (grid.wetted.empty() || spacing_for(grid.wetted_area()) > 0.7 * grid.spacing) return grid;
  return cover(grid.wetted_extent(), grid.wetted_area());
}

/// Solves −∇²u = 1 in units of the spacing, by over-relaxation, with the walls of Gibou et al. (2002).
std::vector<double> solve_duct_flow(const PlaneGrid& grid) {
  constexpr double over_relaxation = 1.9;
  std::vector<double> speeds(grid.columns * grid.rows);
  for (double change = 1, top = 0; change > 1e-9 * top;) {
    change = 0;
    for (const PlaneGrid::Node& node : grid.wetted) {
      double sum = 1;
      double weights = 0;
      for (int side = 0; side < grid.sides; ++side) {
        if (node.beyond[side] == Medium::fluid) sum += speeds[grid.neighbour(node, side)];
        if (node.beyond[side] != Medium::frictionless) weights += 1 / node.reach[side];
      }
      const double correction = sum / weights - speeds[node.number];
      top = std::max(top, speeds[node.number] += over_relaxation * correction);
      change = std::max(change, std::abs(correction));
    }
  }
  return speeds;
}

/// So that an interpolation passes through 0 at the wall.
void extend_beyond_walls(const PlaneGrid& grid, std::vector<double>& speeds) {
  std::vector<double> terms(speeds.size());
  for (const PlaneGrid::Node& node : grid.wetted) {
    for (int side = 0; side < grid.sides; ++side) {
      if (node.beyond[side] == Medium::fluid) continue;
      const Index ghost = grid.neighbour(node, side);
      const double value = speeds[node.number] * (node.beyond[side] == Medium::solid ? 1 - 1 / node.reach[side] : 1);
      speeds[ghost] += (value - speeds[ghost]) / ++terms[ghost];
    }
  }
}

}  // namespace

CrossSection::CrossSection(Aperture aperture, int dimensions, Profile profile,
                           const std::function<Medium(Point)>& medium)
    : aperture_(std::move(aperture)), dimensions_(dimensions), centre_(aperture_.centre()) {
  const PlaneGrid grid = cover_wetted_part(aperture_, dimensions, medium);
  if (grid.wetted.empty()) return;
  const bool is_whole = grid.is_whole && dimensions == 3;
  area_ = is_whole ? aperture_.area() : grid.wetted_area();
  Point sum;
  for (std::size_t n = 0; n < grid.wetted.size(); ++n) {
    const Point point = aperture_.point_at(grid.wetted[n].place.x, grid.wetted[n].place.y).value();
    sum = sum + point;
    bounds_.include(point);
    if (n % (1 + grid.wetted.size() / 300) == 0) wetted_points_.push_back(point);
  }
  bounds_ = bounds_.grown(grid.spacing);
  if (!grid.is_whole) centre_ = 1 / static_cast<double>(grid.wetted.size()) * sum;

  const auto is_at_wall = [](const PlaneGrid::Node& node) {
    return std::ranges::count(node.beyond, Medium::solid) > 0;
  };
  if (profile == Profile::plug || std::ranges::none_of(grid.wetted, is_at_wall)) return;
  first_node_ = grid.first;
  spacing_ = grid.spacing;
  columns_ = grid.columns;
  speeds_ = solve_duct_flow(grid);
  const double mean = std::accumulate(speeds_.begin(), speeds_.end(), 0.0) * grid.node_area() / area_;
  for (double& speed : speeds_) speed /= mean;
  top_speed_ = std::ranges::max(speeds_);
  friction_ = 1 / (mean * spacing_ * spacing_);
  extend_beyond_walls(grid, speeds_);
}

double CrossSection::diameter() const { return dimensions_ == 2 ? area_ : std::sqrt(4 * area_ / std::numbers::pi); }

double CrossSection::hydraulic_diameter() const {
  return friction_ > 0 ? std::sqrt((dimensions_ == 2 ? 12 : 32) / friction_) : diameter();
}

double CrossSection::speed_at(Point point) const {
  if (speeds_.empty()) return 1;
  Point place = (1 / spacing_) * (aperture_.to_plane(point) - first_node_);
  if (dimensions_ == 2) place.y = 0;
  const Index rows = std::ssize(speeds_) / columns_;
  double speed = 0;
  const Index3 low{std::llround(std::floor(place.x)), std::llround(std::floor(place.y)), 0};
  for_each_cell(intersection({low, low + Index3{2, 2, 1}}, {{}, {columns_, rows, 1}}), [&](Index3 node) {
    const Point gap = place - to_point(node);
    speed += (1 - std::abs(gap.x)) * (1 - std::abs(gap.y)) * speeds_[node.x + columns_ * node.y];
  });
  return std::max(speed, 0.0);
}

}  // namespace tacit::lbm
