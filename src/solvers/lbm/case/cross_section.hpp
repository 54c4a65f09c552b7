// The wetted part of an opening, and the flow that would develop in a straight duct of that shape.
#pragma once

#include <functional>

#include "geometry/surface/aperture.hpp"

namespace tacit::lbm {

/// What lies at a point. Beyond a slip face or a periodic one, nothing holds the flow back.
enum class Medium { fluid, solid, frictionless };

enum class Profile { developed, plug };

/// Lengths are in cells of the coarsest level. In two dimensions, areas are per unit of depth.
class CrossSection {
 public:
  /// The aperture's normal points into the fluid.
  CrossSection(surface::Aperture aperture, int dimensions, Profile profile, const std::function<Medium(Point)>& medium);

  const surface::Aperture& aperture() const { return aperture_; }
  Point normal() const { return aperture_.normal(); }
  /// Along which developed flow enters.
  Point axis() const { return aperture_.axis(); }
  Point centre() const { return centre_; }
  /// Across the axis. It is 0 if no fluid touches the opening.
  double area() const { return area_; }
  double surface_area() const { return area_ / dot(axis(), normal()); }
  /// Of a circle with the first of these areas, or the width in two dimensions.
  double diameter() const;
  /// Of a pipe or channel with the same friction. A plane of symmetry does not narrow it.
  double hydraulic_diameter() const;
  const surface::Bounds& bounds() const { return bounds_; }
  /// Some hundreds, all over it.
  const std::vector<Point>& wetted_points() const { return wetted_points_; }

  /// The speed over its mean, which does not change along the axis.
  double speed_at(Point point) const;
  double top_speed() const { return top_speed_; }
  /// −∇² of that, so that the pressure falls by μ U times this per cell.
  double friction() const { return friction_; }

 private:
  surface::Aperture aperture_;
  int dimensions_;
  Point centre_;
  double area_ = 0;
  surface::Bounds bounds_;
  std::vector<Point> wetted_points_;

  // A square grid in the aperture's plane, which reaches a node beyond the wall. A plug has none.
  Point first_node_;
  double spacing_ = 1;
  Index columns_ = 0;
  std::vector<double> speeds_;
  double top_speed_ = 1;
  double friction_ = 0;
};

}  // namespace tacit::lbm
