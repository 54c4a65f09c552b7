#pragma once

#include <cmath>
#include <cstdint>

#include "core/portable.hpp"

namespace tacit {

template <class T>
struct Vec3 {
  T x{};
  T y{};
  T z{};

  TACIT_HD constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  TACIT_HD constexpr const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  friend bool operator==(const Vec3&, const Vec3&) = default;
  friend TACIT_HD constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend TACIT_HD constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend TACIT_HD constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend TACIT_HD constexpr Vec3 operator*(T factor, Vec3 a) { return {factor * a.x, factor * a.y, factor * a.z}; }
  friend TACIT_HD constexpr T dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

using Index = std::int64_t;
using Index3 = Vec3<Index>;
using Point = Vec3<double>;

TACIT_HD constexpr Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double norm(Point a) { return std::sqrt(dot(a, a)); }

TACIT_HD constexpr Point to_point(Index3 a) {
  return {static_cast<double>(a.x), static_cast<double>(a.y), static_cast<double>(a.z)};
}

/// Division that rounds down, or up, for either sign of the numerator. The divisor is positive.
TACIT_HD constexpr Index floor_div(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }
TACIT_HD constexpr Index ceil_div(Index a, Index b) { return -floor_div(-a, b); }
TACIT_HD constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

}  // namespace tacit
