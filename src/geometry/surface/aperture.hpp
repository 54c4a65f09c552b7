#pragma once

#include <vector>

#include "geometry/surface/bounds_tree.hpp"
#include "geometry/surface/triangle.hpp"

namespace tacit::surface {

/// A nearly flat piece of surface that fluid passes, with coordinates in its plane.
class Aperture {
 public:
  /// The triangles must face the same way, but for those that cancel each other, and have an area.
  /// It is seen along its normal, unless another `axis` is given, which must be of length 1.
  explicit Aperture(std::vector<Triangle> facets, std::optional<Point> axis = {});

  Point centre() const { return centre_; }
  Point normal() const { return normal_; }
  Point axis() const { return axis_; }
  /// As seen along the axis.
  double area() const { return area_; }
  const Bounds& bounds() const { return tree_.box(0); }

  /// From the centre: in two directions across the axis, and along it. Where the first two hold z, that is the second.
  Point to_plane(Point point) const;
  Point from_plane(Point place) const {
    return centre_ + place.x * first_axis_ + place.y * second_axis_ + place.z * axis_;
  }
  /// In those coordinates.
  const Bounds& extent() const { return extent_; }

  /// Its point at these coordinates, if it has one.
  std::optional<Point> point_at(double first, double second) const;
  bool touches(Point point, double tolerance) const;

  Aperture reversed() const;
  Aperture seen_along(Point axis) const { return Aperture(facets_, axis); }

 private:
  std::vector<Triangle> facets_;
  BoundsTree tree_;
  Point centre_;
  Point normal_;
  Point axis_;
  Point first_axis_;
  Point second_axis_;
  double area_ = 0;
  Bounds extent_;
};

}  // namespace tacit::surface
