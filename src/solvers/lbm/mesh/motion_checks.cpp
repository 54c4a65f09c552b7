#include "solvers/lbm/mesh/motion_checks.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "solvers/lbm/case/domain_reader.hpp"
#include "solvers/lbm/case/motion_reader.hpp"
#include "solvers/lbm/mesh/moving_bodies.hpp"

namespace tacit::lbm {
namespace {

/// Some thousands at most.
std::vector<Point> some_points(const Motion& motion) {
  std::vector<Point> points;
  for (std::size_t n = 0; n < motion.surface.size(); n += 1 + 2 * (motion.surface.size() / 4000))
    points.push_back(motion.surface[n].at);
  return points;
}

/// How deep one point has been within something.
class DepthRange {
 public:
  /// In cells of the finest level, and negative outside.
  void add(double depth, double time) {
    least_ = std::min(least_, depth);
    if (depth > deepest_.depth) deepest_ = {depth, time};
  }
  bool was_outside() const { return least_ < 0.25; }
  Intrusion intrusion() const { return was_outside() ? deepest_ : Intrusion{}; }

 private:
  double least_ = surface::infinity;
  Intrusion deepest_;
};

/// All that stands still and is closed to the fluid.
class Enclosure {
 public:
  explicit Enclosure(const FlowCase& flow) : flow_(flow), geometry_(flow.geometry()), size_(to_point(flow.grid.size)) {}

  /// Negative in the fluid, and absent beyond an open face.
  std::optional<double> depth(Point point) const {
    if (furthest_beyond(point, true).first > 0) return std::nullopt;
    return std::max(furthest_beyond(point, false).first, -geometry_.distance(point));
  }

  std::string name_at(Point point) const {
    const auto [beyond, face] = furthest_beyond(point, false);
    if (beyond > 0) return fmt::format("the face {}", face_names[face]);
    const int body = geometry_.body_at(point).value_or(bodies::no_body);
    return body == bodies::no_body ? "an opening" : "the body " + printable(flow_.bodies[body].name);
  }

 private:
  std::pair<double, int> furthest_beyond(Point point, bool open) const {
    std::pair furthest{-surface::infinity, 0};
    for (int face = 0; face < 2 * flow_.dimensions(); ++face) {
      const FaceKind kind = flow_.faces[face].kind;
      if (kind == FaceKind::periodic || is_open(kind) != open) continue;
      furthest = std::max(furthest, {face % 2 == 0 ? -point[face / 2] : point[face / 2] - size_[face / 2], face});
    }
    return furthest;
  }

  const FlowCase& flow_;
  Geometry geometry_;
  Point size_;
};

void check_way(const FlowCase& flow, const Body& body, const Enclosure& enclosure) {
  const Motion& motion = *body.motion;
  const Point middle = 0.5 * to_point(flow.grid.size);
  const double cell = std::ldexp(1, -flow.finest_level());
  const double end = flow.timetable.time_at(flow.timetable.last_step);
  bool is_wetted = false;
  for (const Point own : some_points(motion)) {
    DepthRange range;
    Point deepest_place;
    for (auto next = motion.placements.begin(); next != motion.placements.end() && next->time <= end;) {
      const Point place = middle + motion.between(middle, (*next)(own));
      const std::optional<double> depth = enclosure.depth(place);
      if (depth) range.add(*depth / cell, next->time);
      if (depth > deepest_intrusion * cell) deepest_place = place;
      if (range.intrusion().depth > deepest_intrusion) {
        key_of_motion(body).refuse(
            fmt::format("takes the body into {} at {}, by t = {:.4g}, where the fluid within it has no way out; change "
                        "the path or time.end, or make room for it",
                        enclosure.name_at(deepest_place), flow.units.describe(deepest_place), next->time));
      }
      next =
          std::ranges::lower_bound(next + 1, motion.placements.end(),
                                   next->travel + std::min(std::abs(depth.value_or(0)), 1e9), {}, &Placement::travel);
    }
    is_wetted = is_wetted || range.was_outside();
  }
  if (!is_wetted) {
    body.setting.refuse(
        "never meets the fluid, so the flow would not notice it; check its size, its unit and its place, or lower "
        "domain.cell_size");
  }
}

void check_level(const FlowCase& flow, const Body& body, const Octree& tree) {
  const int own = level_of(*body.motion, tree);
  for (int level = 0; level < tree.levels(); ++level) {
    const std::optional<Point> place =
        level == own ? std::nullopt
                     : first_swept_place(*body.motion, tree, level, std::ldexp(moving_body_margin, -own));
    if (!place) continue;
    body.setting.refuse(
        fmt::format("would leave its level of refinement, since it sweeps level {} and comes to level {} at {}; add a "
                    "[[refine]] with body = \"{}\", distance = 0 and level = {}, which covers all that it sweeps",
                    own, level, flow.units.describe(*place), body.name, std::max(own, level)));
  }
}

}  // namespace

Intrusion deepest_collision(const FlowCase& flow, const Body& body) {
  constexpr int instants = 211;  // a prime, so that round periods do not alias
  const double end = flow.timetable.time_at(flow.timetable.last_step);
  const auto placements_of = [&](const Motion& motion) {
    Path path = motion.path;
    std::vector<Placement> all;
    for (int n = 0; n <= instants; ++n) all.push_back(motion.placement(path, end * n / instants));
    return all;
  };
  const std::vector<Placement> own_way = placements_of(*body.motion);
  Intrusion deepest;
  for (const Body& other : flow.bodies) {
    if (!other.motion || &other == &body) continue;
    const std::vector<Placement> way = placements_of(*other.motion);
    for (const Point own : some_points(*body.motion)) {
      DepthRange range;
      for (int n = 0; n <= instants; ++n) {
        const Point seen = way[n].rotation.inverse()(other.motion->between(way[n].centre, own_way[n](own)));
        const double depth = other.motion->extent.contains(seen) ? -other.motion->distance(seen) : -1;
        range.add(std::ldexp(depth, flow.finest_level()), way[n].time);
      }
      if (range.intrusion().depth > deepest.depth)
        deepest = {range.intrusion().depth, range.intrusion().time, other.name};
    }
  }
  return deepest;
}

void check_motion(const FlowCase& flow, const Octree& tree, std::vector<std::string>& warnings) {
  if (!flow.has_moving_bodies()) return;
  const Enclosure enclosure(flow);
  for (const Body& body : flow.bodies) {
    if (!body.motion) continue;
    check_way(flow, body, enclosure);
    check_level(flow, body, tree);
    if (const Intrusion found = deepest_collision(flow, body); found.depth > deepest_intrusion) {
      warnings.push_back(body.setting.remark(
          fmt::format("runs into the body {} near t = {:.4g}, which makes the loads on both wrong; change their paths",
                      printable(found.into), found.time)));
    }
  }
}

}  // namespace tacit::lbm
