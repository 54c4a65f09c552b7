#include "solvers/lbm/results/probes_and_loads.hpp"

#include <utility>

namespace tacit::lbm {

const LocalLevel& level_holding(Point point, const Hierarchy& hierarchy) {
  for (auto local = hierarchy.local_levels().rbegin();; ++local) {
    const Point at = local->level.from_coarsest(point);
    Box touched;
    for (int axis = 0; axis < 3; ++axis)
      touched = touched.with(axis, std::llround(std::floor(at[axis] - 1e-6)), std::llround(std::ceil(at[axis] + 1e-6)));
    bool holds = local->level.number == 0;
    local->level.grid.for_each_image(touched, [&](const Box& cells) {
      for_each_cell(cells, [&](Index3 cell) { holds = holds || local->level.holder(cell) == Holder::here; });
    });
    if (holds) return *local;
  }
}

PointProbes::PointProbes(const std::vector<Point>& points, const FlowCase& flow, Hierarchy& hierarchy)
    : units_(flow.units),
      datum_(flow.datum),
      faces_(flow.faces),
      hierarchy_(hierarchy),
      by_level_(hierarchy.local_levels().size()) {
  for (const Point& point : points) {
    const LocalLevel& local = level_holding(point, hierarchy);
    Interpolation interpolation = interpolate_at(local.level.from_coarsest(point), local.level);
    interpolation.at = point;
    is_wet_.push_back(!interpolation.pressure_terms.empty());
    OwnCells& own = by_level_[local.level.number];
    for (const bool of_pressure : {false, true}) {
      for (const auto& [cell, weight] :
           std::exchange(of_pressure ? interpolation.pressure_terms : interpolation.velocity_terms, {})) {
        const std::optional<CellAddress> address = local.mesh.layout.find(cell);
        if (!address) continue;
        own.cells.push_back({*address, cell, 1, std::ssize(own.cells)});
        own.shares.push_back({points_.size(), weight, of_pressure});
      }
    }
    points_.push_back(std::move(interpolation));
  }
}

std::vector<std::vector<Stretch>> PointProbes::cells() const {
  std::vector<std::vector<Stretch>> all;
  all.reserve(by_level_.size());
  for (const OwnCells& own : by_level_) all.push_back(own.cells);
  return all;
}

std::vector<Reading> PointProbes::read_cells(Index step) const {
  std::vector<Reading> readings(by_level_.size());
  for (LocalLevel& local : hierarchy_.local_levels()) {
    const std::vector<Stretch>& own = by_level_[local.level.number].cells;
    std::vector<Moments<double>>& moments = readings[local.level.number].probed;
    moments.resize(own.size());
    local.lattice->read_moments(own, local.steps_at(step), moments);
  }
  return readings;
}

std::vector<Reading> PointProbes::read_means() const {
  std::vector<Reading> readings(by_level_.size());
  for (LocalLevel& local : hierarchy_.local_levels()) {
    const std::vector<Stretch>& own = by_level_[local.level.number].cells;
    if (own.empty()) continue;
    std::vector<Moments<double>>& moments = readings[local.level.number].probed;
    moments.resize(own.size());
    std::vector<double> column(own.size());
    const int first = CellArrays(local.level.flow).means;
    local.lattice->read(own, first + MeanArrays::density, 0, column);
    for (std::size_t n = 0; n < own.size(); ++n) moments[n].density = column[n];
    for (int axis = 0; axis < units_.dimensions; ++axis) {
      local.lattice->read(own, first + MeanArrays::velocity(axis), 0, column);
      for (std::size_t n = 0; n < own.size(); ++n) moments[n].velocity[axis] = column[n];
    }
  }
  return readings;
}

std::vector<PointValue> PointProbes::values(std::span<const Reading> readings, std::optional<Index> step, double offset,
                                            const Communicator& ranks) {
  std::vector<ExactSum> sums(4 * points_.size());
  for (std::size_t level = 0; level < by_level_.size(); ++level) {
    const OwnCells& own = by_level_[level];
    const std::vector<Moments<double>>& moments = readings[level].probed;
    for (std::size_t n = 0; n < own.shares.size(); ++n) {
      const auto& [point, weight, of_pressure] = own.shares[n];
      if (of_pressure) sums[4 * point + 3].add(weight * moments[n].density);
      for (int axis = 0; !of_pressure && axis < 3; ++axis)
        sums[4 * point + axis].add(weight * moments[n].velocity[axis]);
    }
  }
  ranks.sum(sums);

  std::vector<PointValue> values;
  for (const Interpolation& point : points_) {
    const ExactSum* sum = &sums[4 * values.size()];
    Point velocity =
        units_.velocity() * point.wall_velocity.value_or(Point{sum[0].value(), sum[1].value(), sum[2].value()});
    const bool is_given = point.moving_face && (step || !faces_[*point.moving_face].changes());
    for (int axis = 0; is_given && axis < 3; ++axis) {
      velocity[axis] = faces_[*point.moving_face].velocity[axis].at(
          units_.to_case(point.at), units_.time_at(static_cast<double>(step.value_or(0))));
    }
    const double pressure = units_.pressure() * sum[3].value() / 3 + offset + datum_.at_start(point.at);
    values.push_back({velocity, is_wet_[values.size()] ? pressure : 0});
  }
  return values;
}

Loads measure_loads(const Hierarchy& hierarchy, Sampler& sampler, Index step, const Communicator& ranks) {
  Loads all{std::vector<ForceTorque>(hierarchy.local_levels().front().level.frames.size())};
  if (all.on_bodies.empty()) return all;
  const std::vector<Reading>& readings = sampler.readings(step, {.bodies_and_probes = true});
  for (const LocalLevel& local : hierarchy.local_levels()) {
    std::vector<BodyLoad> loads = readings[local.level.number].loads;
    sum_over_ranks(loads, ranks);
    for (std::size_t body = 0; body < loads.size(); ++body) {
      all.on_bodies[body] = all.on_bodies[body] + to_force_torque(loads[body], local.level, body);
      all.lost_mass += std::ldexp(local.level.cell_volume(), local.level.number) * loads[body].back().value();
    }
  }
  return all;
}

void add_loads_at_rims(const FlowCase& flow, Coupling& coupling, Index step, double offset, Loads& loads) {
  for (std::size_t n = 0; n < flow.openings.size(); ++n) {
    const Opening& opening = flow.openings[n];
    if (!opening.body) continue;
    const CrossSection& section = *opening.section;
    const double pressure = coupling.values(step)[n].pressure + offset + flow.datum.hydrostatic(opening.centre);
    const Point force =
        pressure * (coupling.footprint(n).outward_area + section.surface_area() * flow.units.area() * section.normal());
    const Point arm = flow.units.length * (section.centre() - flow.bodies[*opening.body].pivot);
    loads.on_bodies[*opening.body] = loads.on_bodies[*opening.body] + ForceTorque{force, cross(arm, force)};
  }
}

}  // namespace tacit::lbm
