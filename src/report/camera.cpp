#include "report/camera.hpp"

#include <fmt/format.h>

#include <array>

namespace tacit::report {
namespace {

using Matrix = std::array<Point, 3>;

Point unit_or(Point vector, Point fallback) {
  return std::isnormal(norm(vector)) ? (1 / norm(vector)) * vector : fallback;
}

/// The part of a vector at right angles to a unit vector.
Point without(Point vector, Point direction) { return vector - dot(vector, direction) * direction; }

Matrix covariance(const std::vector<Point>& points) {
  Point centre;
  for (const Point& point : points) centre = centre + (1 / static_cast<double>(points.size())) * point;
  Matrix sums;
  for (const Point& point : points) {
    for (int axis = 0; axis < 3; ++axis) sums[axis] = sums[axis] + (point - centre)[axis] * (point - centre);
  }
  return sums;
}

/// At right angles to `excluded`, by power iteration from the best of the axes. So a round shape keeps near to them.
Point widest_direction(const Matrix& spread, Point excluded) {
  const auto times = [&](Point a) { return without(a.x * spread[0] + a.y * spread[1] + a.z * spread[2], excluded); };
  Point direction;
  for (const Point axis : {Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}}) {
    const Point trial = without(axis, excluded);
    if (dot(trial, times(trial)) > dot(direction, times(direction))) direction = trial;
  }
  for (int n = 0; n < 20; ++n) direction = unit_or(times(direction), direction);
  return direction;
}

}  // namespace

Camera camera_from(Point from, Point up) {
  const Point back = unit_or(from, {0, 0, 1});
  const Point right = unit_or(cross(up, back), unit_or(cross({0, 1, 0}, back), {1, 0, 0}));
  return {right, cross(back, right), back};
}

std::vector<Camera> broadside_cameras(const std::vector<Point>& points) {
  const Matrix spread = covariance(points);
  const Point length = widest_direction(spread, {});
  const Point width = widest_direction(spread, length);
  const Point from = cross(length, width) + 0.35 * width - 0.35 * length;
  return {camera_from(from, width), camera_from(-from, width)};
}

std::string axes_svg(const Camera& camera) {
  std::string svg = "<svg class='axes' viewBox='-30 -30 60 60'>";
  for (int axis = 0; axis < 3; ++axis) {
    const Point tip{camera.right[axis], -camera.up[axis], 0};
    const Point label = 18.0 * tip + 7.0 * unit_or(tip, {-0.7, 0.7, 0});
    svg += fmt::format("<line x2='{:.1f}' y2='{:.1f}'/><text x='{:.1f}' y='{:.1f}' dy='.3em'>{}</text>", 18 * tip.x,
                       18 * tip.y, label.x, label.y, "xyz"[axis]);
  }
  return svg + "</svg>";
}

}  // namespace tacit::report
