#include "solvers/lbm/mesh/interpolation.hpp"

#include <algorithm>
#include <numeric>

namespace tacit::lbm {
namespace {

using Terms = std::vector<Interpolation::Term>;

constexpr double on_wall = 1e-4;  // cells

/// The cells and the polynomial of a fit. A cell counts by its distance.
struct Window {
  double radius;
  int degree;
  double (*importance)(double distance);
};

constexpr Window close_window{3.25, 2, [](double distance) { return std::pow(distance * distance + 0.25, -2); }};
constexpr Window wide_window{5, 3, [](double distance) { return 1 - std::pow(distance / 5, 4); }};

Index3 cell_holding(Point point) {
  return {std::llround(std::floor(point.x)), std::llround(std::floor(point.y)), std::llround(std::floor(point.z))};
}

bool in_sight(Point point, Index3 cell, const Level& level) {
  const Index3 wrapped = level.grid.wrap(cell);
  return level.grid.box().contains(wrapped) && level.holder(wrapped) == Holder::here &&
         !level.geometry.body_at(centre_of(wrapped)) && !level.geometry.first_hit(point, centre_of(cell) - point);
}

/// Empty if a cell that it needs is not to be had.
Terms multilinear(Point point, const Level& level) {
  const Index3 low = cell_holding(point - Point{0.5, 0.5, 0.5});
  Terms terms;
  bool complete = true;
  for_each_cell({low, low + Index3{2, 2, 2}}, [&](Index3 cell) {
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) weight *= 1 - std::abs(point[axis] - centre_of(cell)[axis]);
    if (weight < 1e-12) return;
    complete = complete && in_sight(point, cell, level);
    terms.push_back({cell, weight});
  });
  return complete ? terms : Terms{};
}

/// Each as the axes of its factors, by rising degree.
std::vector<std::vector<int>> monomials(int degree) {
  std::vector<std::vector<int>> all(1);
  for (std::size_t n = 0; std::ssize(all[n]) < degree; ++n) {
    const std::vector<int> lower = all[n];
    for (int axis = 0; axis <= (lower.empty() ? 2 : lower.back()); ++axis) all.emplace_back(lower).push_back(axis);
  }
  return all;
}

/// Weighted least squares, by making the monomials orthonormal over the cells. One that the cells cannot tell
/// from those before it, as in a gap two cells wide, is left out.
Terms fitted_polynomial(Point point, Point viewpoint, const Level& level, const Window& window) {
  Terms terms;
  std::vector<Point> offsets;
  std::vector<double> importance;
  for_each_cell(single_cell(cell_holding(point)).grown(std::llround(std::ceil(window.radius))), [&](Index3 cell) {
    const Point offset = centre_of(cell) - point;
    if (norm(offset) >= window.radius || !in_sight(viewpoint, cell, level)) return;
    terms.push_back({cell, 0});
    offsets.push_back(offset);
    importance.push_back(window.importance(norm(offset)));
  });
  offsets.emplace_back();  // the point itself, which carries no weight

  using Function = std::vector<double>;
  const auto inner = [&](const Function& a, const Function& b) {
    double sum = 0;
    for (std::size_t n = 0; n < terms.size(); ++n) sum += importance[n] * a[n] * b[n];
    return sum;
  };
  std::vector<Function> basis;
  const auto add_monomial = [&](auto monomial) {
    Function f(offsets.size());
    std::transform(offsets.begin(), offsets.end(), f.begin(), monomial);
    const double before = inner(f, f);
    for (const Function& known : basis) {
      const double share = inner(f, known);
      for (std::size_t n = 0; n < f.size(); ++n) f[n] -= share * known[n];
    }
    const double left = inner(f, f);
    if (left <= 1e-4 * before) return;
    for (double& value : f) value /= std::sqrt(left);
    for (std::size_t n = 0; n < terms.size(); ++n) terms[n].weight += importance[n] * f[n] * f.back();
    basis.push_back(f);
  };
  for (const std::vector<int>& axes : monomials(window.degree)) {
    add_monomial([&](Point r) {
      return std::accumulate(axes.begin(), axes.end(), 1.0,
                             [&](double product, int axis) { return product * r[axis]; });
    });
  }
  return terms;
}

/// At a high cell Reynolds number the pressure zigzags in the cells next to a wall, and a close fit would
/// magnify that. A wide fit takes over gradually, since it also flattens true peaks.
Terms smoothed(Terms close_fit, Point point, const Level& level) {
  const double onset = level.relaxation.collision == Collision::trt ? 4 : 2;
  const double share = std::clamp((level.cell_reynolds() - onset) / (6 - onset), 0.0, 1.0);
  if (share == 0 || close_fit.empty()) return close_fit;
  // From the wall itself, its own curve would hide the nearest cells to either side.
  Point viewpoint;
  for (const Interpolation::Term& term : close_fit)
    viewpoint = viewpoint + (1 / static_cast<double>(close_fit.size())) * centre_of(term.cell);
  if (level.geometry.first_hit(point, viewpoint - point)) viewpoint = point;
  for (Interpolation::Term& term : close_fit) term.weight *= 1 - share;
  for (const auto& [cell, weight] : fitted_polynomial(point, viewpoint, level, wide_window))
    close_fit.push_back({cell, share * weight});
  return close_fit;
}

/// Moves a point that is in or on a solid to just outside it.
Point lifted(Point point, const Geometry& geometry) {
  Point normal;
  for (int axis = 0; axis < 3; ++axis) {
    Point step;
    step[axis] = 0.01;
    normal[axis] = geometry.distance(point + step) - geometry.distance(point - step);
  }
  return norm(normal) > 0 ? point + (on_wall - geometry.distance(point)) / norm(normal) * normal : point;
}

Point velocity_of_solid(Point point, const Level& level) {
  for (int body = 0; body < std::ssize(level.frames); ++body) {
    const BodyFrame& frame = level.frames[body];
    if (frame.spin != Point{} && level.geometry.only(body).distance(point) < on_wall)
      return cross(frame.spin, frame.arm_to(point));
  }
  return {};
}

}  // namespace

Interpolation interpolate_at(Point point, const Level& level) {
  const FlowCase& flow = level.flow;
  const Geometry& geometry = level.geometry;
  Interpolation result{.at = point};
  for (const Opening& opening : flow.openings) {  // which is no wall
    constexpr double within = 0.1;
    if (opening.section->aperture().touches(level.to_coarsest(point), within / 2))
      point = point + std::ldexp(within, level.number) * opening.section->normal();
  }
  FaceKind strongest = FaceKind::pressure;
  for (int face = 0; face < 6; ++face) {
    const double plane = face % 2 == 0 ? 0 : to_point(level.grid.size)[face / 2];
    if (std::abs(point[face / 2] - plane) > on_wall || flow.faces[face].kind <= strongest) continue;
    strongest = flow.faces[face].kind;
    result.moving_face = face;
  }
  // A body that ends on a face of the box leaves that face its condition, so it is asked about a point further in.
  for (int axis = 0; axis < 3; ++axis) {
    const double size = to_point(level.grid.size)[axis];
    if (!level.grid.periodic[axis] && geometry.distance(point) < on_wall)
      point[axis] = std::clamp(point[axis], 2 * on_wall, size - 2 * on_wall);
  }
  const double distance = geometry.distance(point);
  if (distance < on_wall) result.wall_velocity = velocity_of_solid(point, level);
  if (strongest == FaceKind::wall) result.wall_velocity = Point{};
  if (result.wall_velocity) result.moving_face.reset();
  if (distance < -0.5) return result;

  if (distance < on_wall) point = lifted(point, geometry);
  result.velocity_terms = result.pressure_terms = multilinear(point, level);
  if (result.velocity_terms.empty()) {
    result.velocity_terms = fitted_polynomial(point, point, level, close_window);
    result.pressure_terms = smoothed(result.velocity_terms, point, level);
  }
  for (Terms* terms : {&result.velocity_terms, &result.pressure_terms}) {
    for (Interpolation::Term& term : *terms) term.cell = level.grid.wrap(term.cell);
  }
  return result;
}

}  // namespace tacit::lbm
