#include "solvers/lbm/step/initial_eddies.hpp"

#include "solvers/lbm/mesh/wall_distance.hpp"

namespace tacit::lbm {

// The potential A fades towards a wall as f, and the velocity is ∇ × (f A) = f ∇ × A + ∇f × A.
std::vector<Point> initial_eddies(const Level& level, std::span<const Index3> cells) {
  const SyntheticTurbulence& field = *level.flow.initial_turbulence;
  std::vector<Point> places(cells.size());
  std::ranges::transform(cells, places.begin(), [&](Index3 cell) { return level.to_coarsest(centre_of(cell)); });
  std::vector<Point> velocities = field.velocities(places);
  const std::vector<Point> potentials = field.potentials(places);
  const WallDistance walls(level, [](FaceKind kind) { return kind != FaceKind::periodic; });
  const double reach = 2 * field.length();
  for (std::size_t n = 0; n < cells.size(); ++n) {
    const WallDistance::Nearest nearest = walls.from(centre_of(cells[n]));
    const double depth = std::ldexp(nearest.distance, -level.number) / reach;
    if (depth >= 1) continue;
    const Point gradient = 2 * (1 - depth) / reach * walls.normal(centre_of(cells[n]), nearest);
    velocities[n] = depth * (2 - depth) * velocities[n] + cross(gradient, potentials[n]);
  }
  return velocities;
}

}  // namespace tacit::lbm
