#include "solvers/lbm/case/motion.hpp"

#include <fmt/format.h>

#include <numbers>
#include <set>

#include "geometry/bodies/images.hpp"
#include "solvers/lbm/case/faceted_body.hpp"

namespace tacit::lbm {
namespace {

/// A mesh's distance is exact within one unit of length, so the shape is kept in a larger unit than the cell.
constexpr double shape_scale = 0.25;
/// No cell that is further from a body feels it, even between two placements.
constexpr double grip_reach = 3;
constexpr int speed_samples = 4099;  // a prime, so that round periods do not alias

template <class Visit>
void for_each_corner(const surface::Bounds& box, Visit visit) {
  for_each_cell({{}, {2, 2, 2}}, [&](Index3 high) {
    visit(Point{high.x == 1 ? box.max.x : box.min.x, high.y == 1 ? box.max.y : box.min.y,
                high.z == 1 ? box.max.z : box.min.z});
  });
}

/// Points that span a shape, or the centres of a round one. An endless one ends at the box.
std::vector<Point> corners_of(const Shape& shape, Point box) {
  if (const auto* mesh = std::get_if<Faceted>(&shape))
    return {mesh->original().vertices().begin(), mesh->original().vertices().end()};
  std::vector<Point> corners;
  if (const auto* round = std::get_if<Round>(&shape)) {
    for_each_corner({{}, box}, [&](Point corner) {
      corners.push_back(round->center + dot(corner - round->center, round->axis) * round->axis);
    });
    return corners;
  }
  for_each_corner(bounds(shape), [&](Point corner) {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::isinf(corner[axis])) corner[axis] = corner[axis] < 0 ? 0 : box[axis];
    }
    corners.push_back(corner);
  });
  return corners;
}

}  // namespace

Motion::Motion(const Body& body, const FlowCase& flow)
    : path(body, flow.units),
      pivot(body.pivot),
      setting_(body.setting),
      shape_(bodies::made_endless(body.shape, flow.grid)),
      dimensions_(flow.dimensions()),
      box_(to_point(flow.grid.size)),
      periods_(periods_of(flow.grid)),
      corners_(corners_of(shape_, box_)) {
  if (const auto* round = std::get_if<Round>(&shape_)) rounding_ = round->radius;
  surface::Bounds spanned;
  for (Point& corner : corners_) {
    if (dimensions_ == 2) corner.z = pivot.z;
    spanned.include(corner);
    corner = corner - pivot;
  }
  centre = spanned.centre();
  for (int axis = 0; axis < dimensions_; ++axis) {
    if (periods_[axis] == 0) centre[axis] = std::clamp(centre[axis], 0.0, box_[axis]);
    if (std::isfinite(bounds(shape_).size()[axis])) diameter = std::max(diameter, spanned.size()[axis] + 2 * rounding_);
  }
  diameter = std::max(diameter, 2 * rounding_);
  shape_ = scaled(shape_, shape_scale);
}

double Motion::radius_about(Point axis) const {
  double radius = 0;
  for (const Point& corner : corners_)
    radius = std::max(radius, norm(axis == Point{} ? corner : (1 / norm(axis)) * cross(axis, corner)));
  return radius + rounding_;
}

void Motion::measure_speed(double horizon) {
  const double interval = horizon / speed_samples;
  Point axis;
  bool axis_swings = false;
  for (int n = 0; n <= speed_samples; ++n) {
    const Point spin = path.spin(n * interval);
    if (axis == Point{}) axis = spin;
    axis_swings = axis_swings || norm(cross(axis, spin)) > 1e-9 * norm(axis) * norm(spin);
  }
  const double radius = radius_about(axis_swings ? Point{} : axis);
  if (axis != Point{}) diameter = 2 * radius;
  top_speed = 0;
  std::pair<double, double> longest_move{};  // and its time
  for (int n = 0; n < speed_samples; ++n) {
    const double time = n * interval;
    top_speed = std::max(top_speed, norm(path.velocity(time, 1e-3 * interval)) + radius * norm(path.spin(time)));
    longest_move = std::max(longest_move, {norm(path.displacement(time + interval) - path.displacement(time)), time});
  }
  if (longest_move.first > 0.1 + 2 * top_speed * interval) {
    setting_["displacement"].refuse(fmt::format(
        "jumps near t = {:.4g}, which would take an infinite speed; make it continuous", longest_move.second));
  }
}

Placement Motion::placement(Path& own_path, double time) const {
  const Rotation rotation = own_path.rotation(time);
  return {time, pivot + own_path.displacement(time) + rotation(centre - pivot), rotation};
}

RigidVelocity Motion::velocity(Path& own_path, double time, double interval) const {
  const Point spin = own_path.spin(time);
  return {own_path.velocity(time, interval) + cross(spin, own_path.rotation(time)(centre - pivot)), spin};
}

double Motion::distance(Point own) const { return signed_distance(shape_, shape_scale * (centre + own)) / shape_scale; }

Point Motion::normal(Point own, double here) const {
  constexpr double step = 1e-6;
  Point slope;
  for (int axis = 0; axis < dimensions_; ++axis) {
    Point beside = own;
    beside[axis] += step;
    slope[axis] = (distance(beside) - here) / step;
  }
  return norm(slope) > 0.1 ? (1 / norm(slope)) * slope : Point{};
}

Point Motion::between(Point from, Point to) const {
  Point way = to - from;
  for (int axis = 0; axis < dimensions_; ++axis) {
    if (periods_[axis] > 0) way[axis] = std::remainder(way[axis], periods_[axis]);
  }
  if (dimensions_ == 2) way.z = 0;
  return way;
}

bool Motion::comes_within(double reach, Point point) const {
  for (auto next = placements.begin(); next != placements.end();) {
    const Point way = between(next->centre, point);
    double spare = distance(next->rotation.inverse()(way)) - reach;
    if (spare <= 0) return true;
    for (int axis = 0; axis < dimensions_; ++axis) {  // another image may come nearer
      if (periods_[axis] > 0) spare = std::min(spare, periods_[axis] / 2 - std::abs(way[axis]));
    }
    next = std::ranges::lower_bound(next + 1, placements.end(), next->travel + spare, {}, &Placement::travel);
  }
  return false;
}

double Motion::covered_cells(int level) const {
  double cells = 0;
  for (const SurfacePoint& point : surface)
    cells += point.area * (dot(point.at, point.normal) / dimensions_ + std::ldexp(1, -level));
  return std::ldexp(std::abs(cells), level * dimensions_);
}

void Motion::trace(const FlowCase& flow) {
  const double end = flow.timetable.time_at(flow.timetable.last_step + 1);
  const double finest = std::ldexp(1, -flow.finest_level());
  measure_speed(end);
  find_extent(flow, end);
  sample_surface(extent, std::max(finest, extent.longest_side() / 128));
  follow_path(end, finest);
  plan_start(flow);
}

void Motion::find_extent(const FlowCase& flow, double end) {
  const double furthest = norm(box_) + norm(pivot - 0.5 * box_);
  Point travel;
  Point swing;
  for (int n = 0; n <= speed_samples; ++n) {
    const Point displacement = path.displacement(end * n / speed_samples);
    const Point spin = path.spin(end * n / speed_samples);
    for (int axis = 0; axis < 3; ++axis) {
      travel[axis] = std::max(travel[axis], std::abs(displacement[axis]));
      if (spin[(axis + 1) % 3] != 0 || spin[(axis + 2) % 3] != 0) swing[axis] = furthest + norm(displacement);
    }
  }
  const surface::Bounds whole = bounds(shape_);
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    const bool repeats = periods_[axis] > 0;
    const double middle = repeats ? 0 : box_[axis] / 2 - centre[axis];
    const double half = box_[axis] / 2 + swing[axis] + (repeats ? 0 : travel[axis]);
    extent.min[axis] = std::max(whole.min[axis] / shape_scale - centre[axis], middle - half) - grip_reach;
    extent.max[axis] = std::min(whole.max[axis] / shape_scale - centre[axis], middle + half) + grip_reach;
    extent.max[axis] = std::max(extent.max[axis], extent.min[axis]);
  }
  if (dimensions_ == 2) extent.min.z = extent.max.z = 0;
}

// The layer of points within `spacing` of the surface, on the outside, measures its area.
void Motion::sample_surface(const surface::Bounds& region, double spacing) {
  const Point middle = region.centre();
  const double here = distance(middle);
  if (std::abs(here) > norm(region.size()) / 2 + spacing) return;
  if (region.longest_side() <= spacing) {
    if (here <= 0 || here > spacing) return;
    const Point size = region.size();
    const Point outwards = normal(middle, here);
    surface.push_back(
        {middle - here * outwards, outwards, size.x * size.y * (dimensions_ == 3 ? size.z : 1) / spacing});
    return;
  }
  int axis = 0;
  while (region.size()[axis] < region.longest_side()) ++axis;
  surface::Bounds lower = region;
  surface::Bounds upper = region;
  lower.max[axis] = upper.min[axis] = middle[axis];
  sample_surface(lower, spacing);
  sample_surface(upper, spacing);
}

// Within its extent, and within a cylinder about each of its axes.
surface::Bounds Motion::bounds_at(const Placement& placed, Point radii) const {
  surface::Bounds box;
  for_each_corner(extent, [&](Point corner) { box.include(placed(corner)); });
  for (int own = 0; own < 3; ++own) {
    Point direction;
    direction[own] = 1;
    direction = placed.rotation(direction);
    for (int axis = 0; std::isfinite(radii[own]) && axis < 3; ++axis) {
      const double reach = radii[own] + std::abs(direction[axis]) * std::max(-extent.min[own], extent.max[own]);
      box.min[axis] = std::max(box.min[axis], placed.centre[axis] - reach);
      box.max[axis] = std::min(box.max[axis], placed.centre[axis] + reach);
    }
  }
  return box;
}

// The times do not depend on the end, so that a longer run of a periodic motion sweeps the same cells.
void Motion::follow_path(double end, double spacing) {
  constexpr double most_samples = 2e6;
  double radius = 0;
  for (const SurfacePoint& point : surface) radius = std::max(radius, norm(point.at));
  if (const std::optional<Point> spin = path.steady_spin(); spin && !path.is_displaced())
    end = 2 * std::numbers::pi / norm(*spin);
  const double interval = top_speed > 0 ? std::exp2(std::floor(std::log2(spacing / top_speed))) : end;
  const auto samples = static_cast<Index>(std::min(std::ceil(end / interval), most_samples));
  Point radii;  // about its axes through the centre
  for (int axis = 0; axis < 3; ++axis) {
    for (Point corner : corners_) {
      corner = corner + pivot - centre;
      radii[axis] = std::max(radii[axis], std::hypot(corner[(axis + 1) % 3], corner[(axis + 2) % 3]));
    }
    const Point size = bounds(shape_).size();
    radii[axis] +=
        std::isfinite(size[(axis + 1) % 3] + size[(axis + 2) % 3]) ? rounding_ + grip_reach : surface::infinity;
  }
  std::set<std::array<Index, 9>> seen;
  for (Index n = 0; n <= samples; ++n) {
    Placement now = placement(path, std::min(static_cast<double>(n) * interval, end));
    const std::array marks{between({}, now.centre), now.rotation({radius, 0, 0}), now.rotation({0, radius, 0})};
    std::array<Index, 9> rounded{};
    for (int k = 0; k < 9; ++k) rounded[k] = std::llround(4 * marks[k / 3][k % 3] / spacing);
    if (!seen.insert(rounded).second) continue;
    if (!placements.empty()) {
      const Placement& last = placements.back();
      now.travel = last.travel + norm(between(last.centre, now.centre)) +
                   radius * now.rotation.after(last.rotation.inverse()).angle();
    }
    placements.push_back(now);
    swept.include(bounds_at(now, radii));
  }
}

// A start that is spread over two periods of the box's lowest tone hardly excites any.
void Motion::plan_start(const FlowCase& flow) {
  const Placement& first = placements.front();
  RigidVelocity jump = velocity(path, 0, 1e-3 * flow.units.time);
  for (int axis = 0; axis < dimensions_; ++axis) {
    CaseFormula fluid = flow.initial_velocity[axis];
    const double speed = fluid.at(flow.units.to_case(first.centre), 0) / flow.units.length;
    if (std::isfinite(speed)) jump.linear[axis] -= speed;
  }
  double fastest = 1e-3 * top_speed;
  double across = 0;
  for (const SurfacePoint& point : surface) {
    if (!surface::Bounds{{}, box_}.contains(0.5 * box_ + between(0.5 * box_, first(point.at)))) continue;
    fastest = std::max(fastest, norm(jump.at(point.at)));
    across = std::max(across, std::abs(dot(jump.at(point.at), point.normal)));
  }
  if (across <= 0.1 * fastest) return;  // a surface that slides in itself makes no sound
  double wavelength = 0;
  for (int axis = 0; axis < dimensions_; ++axis) {
    const auto ends_open = [&](bool high) { return is_open(flow.faces[face_number(axis, high)].kind); };
    wavelength = std::max(wavelength, (periods_[axis] > 0                    ? 1
                                       : ends_open(false) == ends_open(true) ? 2
                                                                             : 4) *
                                          box_[axis]);
  }
  // Behind an inlet, the open faces let the long waves out.
  if (flow.scales.has_inlet) wavelength = std::min(wavelength, 4 * diameter);
  sudden_start = jump;
  start_duration = 2 * wavelength / sound_speed * flow.units.time;
}

}  // namespace tacit::lbm
