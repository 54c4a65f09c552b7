#include "lbm/shapes.hpp"

#include <algorithm>
#include <limits>

namespace tacit::lbm {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr Chord missed{unbounded, -unbounded};
constexpr Chord endless{-unbounded, unbounded};

Point across_axis(const Round& round, Point vector) { return vector - dot(vector, round.axis) * round.axis; }

double distance_to(const Round& round, Point point) {
  return norm(across_axis(round, point - round.center)) - round.radius;
}

double distance_to(const Cuboid& cuboid, Point point) {
  Point outside;
  double nearest_face = -unbounded;
  for (int axis = 0; axis < 3; ++axis) {
    const double beyond = std::max(cuboid.min[axis] - point[axis], point[axis] - cuboid.max[axis]);
    outside[axis] = std::max(beyond, 0.0);
    nearest_face = std::max(nearest_face, beyond);
  }
  return nearest_face > 0 ? norm(outside) : nearest_face;
}

Chord chord_of(const Round& round, Point start, Point step) {
  const Point from = across_axis(round, start - round.center);
  const Point along = across_axis(round, step);
  const double speed_squared = dot(along, along);
  if (speed_squared < 1e-24) return norm(from) < round.radius ? endless : missed;
  const double closest = -dot(from, along) / speed_squared;
  const double miss = norm(from + closest * along);
  if (miss >= round.radius) return missed;
  const double half = std::sqrt((round.radius - miss) * (round.radius + miss) / speed_squared);
  return {closest - half, closest + half};
}

Chord chord_of(const Cuboid& cuboid, Point start, Point step) {
  Chord inside = endless;
  for (int axis = 0; axis < 3; ++axis) {
    const double to_min = cuboid.min[axis] - start[axis];
    const double to_max = cuboid.max[axis] - start[axis];
    if (step[axis] == 0) {
      if (to_min >= 0 || to_max <= 0) return missed;
      continue;
    }
    inside.enter = std::max(inside.enter, std::min(to_min / step[axis], to_max / step[axis]));
    inside.leave = std::min(inside.leave, std::max(to_min / step[axis], to_max / step[axis]));
  }
  return inside;
}

}  // namespace

double signed_distance(const Shape& shape, Point point) {
  return std::visit([&](const auto& form) { return distance_to(form, point); }, shape);
}

Chord chord(const Shape& shape, Point start, Point step) {
  return std::visit([&](const auto& form) { return chord_of(form, start, step); }, shape);
}

Cuboid bounds(const Shape& shape) {
  const auto* round = std::get_if<Round>(&shape);
  if (round == nullptr) return std::get<Cuboid>(shape);
  Point reach{round->radius, round->radius, round->radius};
  for (int axis = 0; axis < 3; ++axis) {
    if (round->axis[axis] != 0) reach[axis] = unbounded;
  }
  return {round->center - reach, round->center + reach};
}

Shape shifted(const Shape& shape, Point by) {
  if (const auto* round = std::get_if<Round>(&shape)) return Round{round->center + by, round->radius, round->axis};
  return Cuboid{std::get<Cuboid>(shape).min + by, std::get<Cuboid>(shape).max + by};
}

Shape scaled(const Shape& shape, double factor) {
  if (const auto* round = std::get_if<Round>(&shape))
    return Round{factor * round->center, factor * round->radius, round->axis};
  return Cuboid{factor * std::get<Cuboid>(shape).min, factor * std::get<Cuboid>(shape).max};
}

}  // namespace tacit::lbm
