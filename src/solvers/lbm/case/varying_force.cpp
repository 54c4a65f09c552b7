#include "solvers/lbm/case/varying_force.hpp"

#include <numbers>

namespace tacit::lbm {

Point read_acceleration(const Setting& vector, FlowCase& flow) {
  Point constant;
  if (!vector) return constant;
  for (int axis = 0; const Setting& item : vector.items(flow.dimensions())) {
    if (const Formula formula = item.formula({"x", "y", "z", "t"}); formula.constant()) {
      constant[axis] = item.number();
    } else {
      flow.varying_force[axis] = {formula, item};
      flow.forced_axes.push_back(axis);
    }
    ++axis;
  }
  return constant;
}

Point strongest_place(CaseFormula& component, const Units& units, const Sample& sample, double horizon) {
  auto parts = component.formula.separate("t");
  Formula& formula = parts ? parts->second : component.formula;
  const int trials = parts ? 1 : 8;
  double top = -1;
  Point strongest;
  for (const Point& point : sample.points) {
    component.checked_at(units, point, 0);
    const Point at = units.to_case(point);
    for (int n = 0; n < trials; ++n) {
      // The golden ratio keeps the times from falling on one phase of a round period.
      const double size = std::abs(formula({at.x, at.y, at.z, horizon * std::fmod(n * std::numbers::phi, 1)}));
      if (size > top) std::tie(top, strongest) = std::pair(size, point);
    }
  }
  return strongest;
}

// By Gauss's rule of three points, in panels.
double work_along(std::array<CaseFormula, 3>& force, const Units& units, Point from, Point to) {
  constexpr int panels = 12;
  const Point panel = 1.0 / panels * (to - from);
  double work = 0;
  for (int n = 0; n < panels; ++n) {
    for (const int side : {-1, 0, 1}) {
      const Point at = units.to_case(from + (n + 0.5 + side * std::sqrt(0.15)) * panel);
      for (int axis = 0; axis < units.dimensions; ++axis)
        work += (side == 0 ? 8 : 5) * panel[axis] * force[axis].at(at, 0);
    }
  }
  return work * units.length / 18;
}

bool has_potential(const FlowCase& flow, const Sample& sample) {
  std::array<CaseFormula, 3> force = flow.varying_force;
  const Units& units = flow.units;
  double top = 0;
  for (const Point& point : sample.points) top = std::max(top, norm(velocity_at(force, units, point, 0)));
  const auto work = [&](Point from, Point to) { return work_along(force, units, from, to); };
  const auto is_none = [&](double sum, double length) { return std::abs(sum) < 1e-3 * top * length; };
  const auto picked = [&](int n) {
    return sample.points[static_cast<std::size_t>(std::fmod(n * std::numbers::phi, 1) *
                                                  static_cast<double>(sample.points.size()))];
  };
  constexpr int loops = 64;
  const Point anchor = flow.datum.anchor;
  for (int n = 0; n < loops && top > 0; ++n) {
    const Point one = picked(n);
    const Point other = picked(n + 1);
    if (!is_none(work(anchor, one) + work(one, other) + work(other, anchor), flow.longest_side())) return false;
    for (int axis = 0; axis < flow.dimensions(); ++axis) {
      Point low = one;
      Point high = one;
      low[axis] = 0;
      high[axis] = static_cast<double>(flow.grid.size[axis]);
      if (flow.grid.periodic[axis] && !is_none(work(low, high), high[axis] * units.length)) return false;
    }
  }
  return top > 0;
}

}  // namespace tacit::lbm
