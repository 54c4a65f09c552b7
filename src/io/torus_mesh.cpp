#include "io/torus_mesh.hpp"

#include <cmath>
#include <numbers>

namespace tacit {

TorusMesh::TorusMesh(const Snapshot& snapshot)
    : r_(snapshot.axes[0]),
      theta_(snapshot.axes[1]),
      tube_(*snapshot.tube),
      phi_step_(snapshot.axes[2].spacing),
      planes_(snapshot.axes[2].cells + 1) {
  constexpr Index axisymmetric_planes = 32;
  constexpr Index most_repeated_points = 1'000'000;
  if (!tube_.bent) return;
  const Index stored = snapshot.axes[2].cells;
  if (stored == 1) phi_step_ = 2 * std::numbers::pi / axisymmetric_planes;
  const Index around = std::llround(2 * std::numbers::pi / phi_step_);
  closed_ = around == stored || around * points_per_plane() <= most_repeated_points;
  if (closed_) planes_ = around;
}

std::vector<double> TorusMesh::points(Index plane) const {
  const double phi = static_cast<double>(plane) * phi_step_;
  std::vector<double> all;
  for (Index j = 0; j < theta_.cells; ++j) {
    for (Index i = 0; i < r_.cells; ++i) {
      const double outward = r_.centre(i) * std::cos(theta_.centre(j));
      const double upward = r_.centre(i) * std::sin(theta_.centre(j));
      const double major = tube_.major_radius + outward;
      // (r, θ, φ) is right-handed, so φ runs clockwise seen from above.
      const Point point = tube_.bent ? Point{major * std::cos(phi), -major * std::sin(phi), upward}
                                     : Point{outward, upward, tube_.major_radius * phi};
      all.insert(all.end(), {point.x, point.y, point.z});
    }
  }
  return all;
}

std::vector<double> TorusMesh::connectivity(Index layer) const {
  const auto number = [&](Index i, Index j, Index plane) {
    return static_cast<double>((plane % planes_ * theta_.cells + j % theta_.cells) * r_.cells + i);
  };
  std::vector<double> all;
  for (Index j = 0; j < theta_.cells; ++j) {
    for (Index i = 0; i + 1 < r_.cells; ++i) {
      for (const Index k : {layer, layer + 1})
        all.insert(all.end(), {number(i, j, k), number(i + 1, j, k), number(i + 1, j + 1, k), number(i, j + 1, k)});
    }
  }
  return all;
}

std::vector<double> TorusMesh::cell_ends(Index layer) const {
  std::vector<double> ends(cells_per_layer());
  for (Index cell = layer * cells_per_layer(); double& end : ends) end = static_cast<double>(++cell * corners);
  return ends;
}

}  // namespace tacit
