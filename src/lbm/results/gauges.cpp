#include "lbm/results/gauges.hpp"

#include <utility>

namespace tacit::lbm {
namespace {

Point to_vector(const ExactSum* components) {
  return {components[0].value(), components[1].value(), components[2].value()};
}

/// A point on a seam goes to the finer level.
const Tier& tier_holding(Point point, const Hierarchy& hierarchy) {
  for (auto tier = hierarchy.tiers().rbegin();; ++tier) {
    const Point at = tier->level.from_coarsest(point);
    Box touched;
    for (int axis = 0; axis < 3; ++axis)
      touched = touched.with(axis, std::llround(std::floor(at[axis] - 1e-6)), std::llround(std::ceil(at[axis] + 1e-6)));
    bool holds = tier->level.number == 0;
    tier->level.grid.for_each_image(touched, [&](const Box& cells) {
      for_each_cell(cells, [&](Index3 cell) { holds = holds || tier->level.holder(cell) == Holder::here; });
    });
    if (holds) return *tier;
  }
}

}  // namespace

PointGauges::PointGauges(const std::vector<Point>& points, const FlowCase& flow, Hierarchy& hierarchy)
    : units_(flow.units), faces_(flow.faces), hierarchy_(hierarchy), by_level_(hierarchy.tiers().size()) {
  for (const Point& point : points) {
    const Tier& tier = tier_holding(point, hierarchy);
    Interpolation interpolation = interpolate_at(tier.level.from_coarsest(point), tier.level);
    interpolation.at = point;
    OwnCells& own = by_level_[tier.level.number];
    for (const auto& [cell, weight] : std::exchange(interpolation.terms, {})) {
      const std::optional<CellAddress> address = tier.mesh.layout.find(cell);
      if (!address) continue;
      own.cells.push_back({*address, cell, 1, std::ssize(own.cells)});
      own.shares.push_back({points_.size(), weight});
    }
    points_.push_back(std::move(interpolation));
  }
}

std::vector<PointValue> PointGauges::measure(Index step, const Communicator& ranks) {
  std::vector<ExactSum> sums(4 * points_.size());
  for (Tier& tier : hierarchy_.tiers()) {
    const OwnCells& own = by_level_[tier.level.number];
    std::vector<Moments<double>> moments(own.cells.size());
    tier.lattice->read_moments(own.cells, tier.steps_at(step), moments);
    for (std::size_t n = 0; n < own.shares.size(); ++n) {
      ExactSum* sum = &sums[4 * own.shares[n].point];
      for (int axis = 0; axis < 3; ++axis) sum[axis].add(own.shares[n].weight * moments[n].velocity[axis]);
      sum[3].add(own.shares[n].weight * moments[n].density);
    }
  }
  ranks.sum(sums);

  std::vector<PointValue> values;
  for (const Interpolation& point : points_) {
    const ExactSum* sum = &sums[4 * values.size()];
    Point velocity = units_.velocity() * point.wall_velocity.value_or(to_vector(sum));
    for (int axis = 0; point.moving_face && axis < 3; ++axis) {
      velocity[axis] = faces_[*point.moving_face].velocity[axis].at(units_.to_case(point.at),
                                                                    static_cast<double>(step) * units_.time);
    }
    values.push_back({velocity, units_.pressure() * sum[3].value() / 3});
  }
  return values;
}

std::vector<Wrench> measure_loads(Hierarchy& hierarchy, Index step, const Communicator& ranks) {
  std::vector<Wrench> wrenches(hierarchy.tiers().front().level.frames.size());
  if (wrenches.empty()) return wrenches;
  hierarchy.fetch_halos(step);
  for (Tier& tier : hierarchy.tiers()) {
    std::vector<BodyLoad> loads(wrenches.size());
    tier.lattice->add_loads(tier.steps_at(step), loads);
    std::vector<ExactSum> sums;
    for (const BodyLoad& load : loads) sums.insert(sums.end(), load.begin(), load.end());
    ranks.sum(sums);
    const Units& units = tier.level.units;
    for (std::size_t body = 0; body < wrenches.size(); ++body) {
      const double torque_unit = units.force() * units.length / tier.level.frames[body].arm_scale;
      wrenches[body] = {wrenches[body].force + units.force() * to_vector(&sums[6 * body]),
                        wrenches[body].torque + torque_unit * to_vector(&sums[6 * body + 3])};
    }
  }
  return wrenches;
}

}  // namespace tacit::lbm
