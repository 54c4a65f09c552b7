#pragma once

#include <vector>

#include "geometry/surface/bounds_tree.hpp"
#include "geometry/surface/triangle.hpp"

namespace tacit::surface {

/// A nearly flat piece of surface that fluid passes, with coordinates in its plane.
class Aperture {
 public:
  /// The triangles must face the same way, but for those that cancel each other, and have an area.
  explicit Aperture(std::vector<Triangle> facets);

  Point centre() const { return centre_; }
  Point normal() const { return normal_; }
  /// As seen along the normal.
  double area() const { return area_; }
  const Bounds& bounds() const { return tree_.box(0); }

  /// From the centre: along two axes of the plane, and along the normal. Where the plane holds z, that is the second.
  Point to_plane(Point point) const;
  Point from_plane(Point place) const {
    return centre_ + place.x * first_axis_ + place.y * second_axis_ + place.z * normal_;
  }
  /// In those coordinates.
  const Bounds& extent() const { return extent_; }

  /// Its point at these coordinates, if it has one.
  std::optional<Point> point_at(double first, double second) const;
  bool touches(Point point, double tolerance) const;

  Aperture reversed() const;

 private:
  std::vector<Triangle> facets_;
  BoundsTree tree_;
  Point centre_;
  Point normal_;
  Point first_axis_;
  Point second_axis_;
  double area_ = 0;
  Bounds extent_;
};

}  // namespace tacit::surface
