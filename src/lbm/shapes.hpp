// The convex shapes that bodies can have.
#pragma once

#include <variant>

#include "core/vec3.hpp"

namespace tacit::lbm {

/// The values of s for which a point start + s·step is inside a shape. Empty unless enter < leave.
struct Chord {
  double enter;
  double leave;
};

/// Its faces may lie at infinity.
struct Cuboid {
  Point min;
  Point max;
};

/// A sphere if `axis` is zero; otherwise an endless cylinder along that unit vector.
struct Round {
  Point center;
  double radius;
  Point axis;
};

using Shape = std::variant<Cuboid, Round>;

/// Negative inside.
double signed_distance(const Shape& shape, Point point);
Chord chord(const Shape& shape, Point start, Point step);
Cuboid bounds(const Shape& shape);
Shape shifted(const Shape& shape, Point by);
Shape scaled(const Shape& shape, double factor);

}  // namespace tacit::lbm
