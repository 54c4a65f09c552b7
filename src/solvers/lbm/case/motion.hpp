// A body that changes the cells it covers: its shape in its own frame, and the places that it takes during a run.
// Lengths are in cells of the coarsest level, and times are the case's.
#pragma once

#include "solvers/lbm/case/path.hpp"

namespace tacit::lbm {

/// From the body's frame, whose origin is its centre, to the box's.
struct Placement {
  double time;
  Point centre;
  Rotation rotation;
  double travel = 0;  ///< No point of the body moves further between two placements than this differs.

  Point operator()(Point own) const { return centre + rotation(own); }
};

/// A piece of the surface, in the body's frame.
struct SurfacePoint {
  Point at;
  Point normal;
  double area;
};

/// The velocity of a rigid body's centre, and its angular velocity.
struct RigidVelocity {
  Point linear;
  Point spin;

  Point at(Point arm) const { return linear + cross(spin, arm); }
};

class Motion {
 public:
  /// The case needs its units of length and its grid. Throws an InputError.
  Motion(const Body& body, const FlowCase& flow);

  /// Finds the top speed up to a time. Refuses a path that jumps.
  void measure_speed(double horizon);
  /// Finds all that follows it below. The case must be complete.
  void trace(const FlowCase& flow);

  /// Each takes a copy of `path`.
  Placement placement(Path& own_path, double time) const;
  RigidVelocity velocity(Path& own_path, double time, double interval) const;

  /// To the surface, from a point in the body's frame; negative inside. Beyond 4 cells it may be up to 8 % less.
  double distance(Point own) const;
  /// Its gradient, which is 0 on a ridge. `here` is the distance.
  Point normal(Point own, double here) const;
  /// The way from a point to another's nearest periodic image.
  Point between(Point from, Point to) const;
  /// Whether the body comes within this distance of a point of the box, give or take half a cell of the finest level.
  bool comes_within(double reach, Point point) const;
  /// An estimate of how many of a level's cells it grips at once.
  double covered_cells(int level) const;

  Path path;
  Point pivot;
  Point centre;          ///< Without the displacement.
  double diameter = 0;   ///< That it sweeps if it turns, and otherwise its largest side.
  double top_speed = 0;  ///< Of any of its points.

  surface::Bounds extent;  ///< In its frame, of as much as can enter the box.
  std::vector<SurfacePoint> surface;
  std::vector<Placement> placements;  ///< A cell of the finest level apart at most, and without repeats.
  surface::Bounds swept;
  /// A start from the fluid's velocity to the body's would ring, so this difference is made up gradually.
  RigidVelocity sudden_start;
  double start_duration = 0;

 private:
  double radius_about(Point axis) const;
  void find_extent(const FlowCase& flow, double end);
  void sample_surface(const surface::Bounds& region, double spacing);
  void follow_path(double end, double spacing);
  /// What it takes in one placement.
  surface::Bounds bounds_at(const Placement& placed, Point radii) const;
  void plan_start(const FlowCase& flow);

  Setting setting_;
  Shape shape_;
  int dimensions_;
  Point box_;
  Point periods_;
  std::vector<Point> corners_;  ///< From the pivot. Balls of the next radius around them span the body.
  double rounding_ = 0;
};

}  // namespace tacit::lbm
