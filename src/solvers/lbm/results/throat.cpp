#include "solvers/lbm/results/throat.hpp"

#include <algorithm>
#include <numbers>

#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {
namespace {

constexpr double stride_length = 0.25;

/// Whether what is nearest, at this distance, may be an opening and no wall.
bool is_at_opening(Point place, double distance, const FlowCase& flow) {
  return std::ranges::any_of(flow.openings, [&](const Opening& opening) {
    return opening.section->aperture().touches(place, 1.1 * std::abs(distance) + 0.1);
  });
}

/// From the nearest wall, through the place, to a wall that faces it.
double gap_at(Point place, const Level& level) {
  const Geometry& geometry = level.geometry;
  constexpr int most_strides = 64;
  const double behind = geometry.distance(place);
  if (behind > most_strides * stride_length / 2) return surface::infinity;
  Point away;
  for (int axis = 0; axis < 3; ++axis) {
    Point step;
    step[axis] = 1e-3;
    away[axis] = geometry.distance(place + step) - behind;
  }
  double widest = behind;
  for (int n = 1; n <= most_strides && norm(away) > 0; ++n) {
    const Point reached = place + n * stride_length / norm(away) * away;
    const double ahead = geometry.distance(reached);
    if (ahead < std::min(0.75, widest - 0.1)) {
      if (is_at_opening(place, behind, level.flow) || is_at_opening(reached, ahead, level.flow)) break;
      return behind + n * stride_length + ahead;
    }
    widest = std::max(widest, ahead);
  }
  return surface::infinity;
}

/// A gap counts only once the way has widened again behind it, which the wedge between two grains never does.
double narrowest_passed(Point start, Point direction, const Level& level, const surface::Bounds& reach) {
  const Geometry& geometry = level.geometry;
  constexpr int most_strides = 192;
  double narrowest = surface::infinity;
  double passed = surface::infinity;
  for (int n = 0; n < most_strides; ++n) {
    const Point place = start + n * stride_length * direction;
    if (!reach.contains(place) || geometry.distance(place) < stride_length) break;
    const double gap = gap_at(place, level);
    narrowest = std::min(narrowest, gap);
    if (gap > 1.5 * narrowest && geometry.distance(place) > narrowest / 2) passed = narrowest;
  }
  return passed;
}

bool flows_along(int axis, const FlowCase& flow) {
  const auto passes = [&](bool high) {
    const FaceKind kind = flow.faces[face_number(axis, high)].kind;
    return is_open(kind) || kind == FaceKind::velocity;
  };
  return flow.is_forced_along(axis) || (passes(false) && passes(true));
}

}  // namespace

double narrowest_throat(const Level& level, Point fastest_place) {
  const FlowCase& flow = level.flow;
  const surface::Bounds box{{}, to_point(level.grid.size)};
  double narrowest = gap_at(fastest_place, level);
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    if (!flows_along(axis, flow)) continue;
    for (const bool forwards : {false, true}) {
      const Point direction = to_point(outward_of(face_number(axis, forwards)));
      narrowest = std::min(narrowest, narrowest_passed(fastest_place, direction, level, box));
    }
    // An unsteady jet may be fastest far from where it began.
    const double section = narrowest_section(level.grid, axis, level.geometry);
    const bool is_flat = std::min({level.grid.size.x, level.grid.size.y, level.grid.size.z}) == 1;
    const bool is_whole =
        section * static_cast<double>(level.grid.size[axis]) > 0.5 * static_cast<double>(level.grid.box().volume());
    if (section > 0 && !is_whole)
      narrowest = std::min(narrowest, is_flat ? section : std::sqrt(4 * section / std::numbers::pi));
  }
  return narrowest;
}

}  // namespace tacit::lbm
