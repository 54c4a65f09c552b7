#include "lbm/gauges.hpp"

#include <utility>

namespace tacit::lbm {
namespace {

Point to_vector(const ExactSum* components) {
  return {components[0].value(), components[1].value(), components[2].value()};
}

}  // namespace

PointGauges::PointGauges(const std::vector<Point>& points, const FlowCase& flow, const Layout& layout)
    : units_(flow.units), faces_(flow.faces) {
  const Geometry geometry(flow.bodies, flow.grid);
  for (const Point& point : points) {
    Interpolation interpolation = interpolate_at(point, flow, geometry);
    for (const auto& [cell, weight] : std::exchange(interpolation.terms, {})) {
      const std::optional<int> block = layout.block_holding(cell);
      if (!block) continue;
      own_cells_.push_back({layout.address(*block, cell), cell, 1, std::ssize(own_cells_)});
      shares_.push_back({points_.size(), weight});
    }
    points_.push_back(std::move(interpolation));
  }
}

std::vector<PointValue> PointGauges::measure(Lattice& lattice, Index step, const Communicator& ranks) {
  std::vector<Moments<double>> moments(own_cells_.size());
  lattice.read_moments(own_cells_, step, moments);
  std::vector<ExactSum> sums(4 * points_.size());
  for (std::size_t n = 0; n < shares_.size(); ++n) {
    ExactSum* sum = &sums[4 * shares_[n].point];
    for (int axis = 0; axis < 3; ++axis) sum[axis].add(shares_[n].weight * moments[n].velocity[axis]);
    sum[3].add(shares_[n].weight * moments[n].density);
  }
  ranks.sum(sums);

  std::vector<PointValue> values;
  for (const Interpolation& point : points_) {
    const ExactSum* sum = &sums[4 * values.size()];
    Point velocity = point.at_rest ? Point{} : units_.velocity() * to_vector(sum);
    for (int axis = 0; point.moving_face && axis < 3; ++axis) {
      velocity[axis] = faces_[*point.moving_face].velocity[axis].at(units_.to_case(point.at),
                                                                    static_cast<double>(step) * units_.time);
    }
    values.push_back({velocity, units_.pressure() * sum[3].value() / 3});
  }
  return values;
}

std::vector<Point> measure_forces(const FlowCase& flow, Lattice& lattice, const Communicator& ranks) {
  std::vector<ExactSum> sums(3 * flow.bodies.size());
  lattice.add_forces(sums);
  ranks.sum(sums);
  std::vector<Point> forces;
  for (std::size_t body = 0; body < flow.bodies.size(); ++body)
    forces.push_back(flow.units.force() * to_vector(&sums[3 * body]));
  return forces;
}

}  // namespace tacit::lbm
