#include "solvers/lbm/case/spin.hpp"

namespace tacit::lbm {
namespace {

double largest_radius(const surface::Surface& mesh, Point pivot, Point axis) {
  double radius = 0;
  for (const Point& vertex : mesh.vertices()) radius = std::max(radius, norm(cross(axis, vertex - pivot)));
  return radius;
}

/// How far the mesh's vertices leave its surface as they turn, as a share of its radius. Some thousands are tried.
double runout(const surface::Surface& mesh, Point pivot, Point axis) {
  const std::span<const Point> vertices = mesh.vertices();
  double furthest = 0;
  for (std::size_t n = 0; n < vertices.size(); n += 1 + vertices.size() / 4000) {
    const Point tangent = cross(axis, vertices[n] - pivot);
    const Point inwards = cross(axis, tangent);
    for (const double angle : {0.4, 1.0, 2.3, 3.7}) {
      const Point turned = vertices[n] + std::sin(angle) * tangent + (1 - std::cos(angle)) * inwards;
      furthest = std::max(furthest, mesh.distance(turned, 0));
    }
  }
  return furthest / largest_radius(mesh, pivot, axis);
}

}  // namespace

bool is_round_about(const Body& body, Point axis) {
  constexpr double tolerance = 0.04;  // a circle of 12 facets passes
  if (const auto* mesh = std::get_if<Faceted>(&body.shape))
    return runout(mesh->original(), body.pivot, axis) <= tolerance;
  const auto* round = std::get_if<Round>(&body.shape);
  return round != nullptr && norm(cross(axis, round->axis)) <= 1e-4 &&
         norm(cross(axis, body.pivot - round->center)) <= 1e-4 * round->radius;
}

double rim_speed(const Body& body, const Units& units) {
  if (body.spin == Point{}) return 0;
  if (const auto* mesh = std::get_if<Faceted>(&body.shape))
    return largest_radius(mesh->original(), body.pivot, body.spin) * units.length;
  const auto* round = std::get_if<Round>(&body.shape);
  return round != nullptr ? norm(body.spin) * round->radius * units.length : 0;
}

}  // namespace tacit::lbm
