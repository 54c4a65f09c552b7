#include "solvers/lbm/results/fields.hpp"

#include <fmt/format.h>

#include "solvers/lbm/results/gradients.hpp"

namespace tacit::lbm {
namespace {

constexpr const char* speed_unit = "length/time";
constexpr const char* pressure_unit = "mass/(length time^2)";
/// A thread derives fields for up to so many cells at a time, which then stay in its cache.
constexpr Index part_cells = 1 << 14;

/// An array that the threads make from the kept moments. Each calls fill(part, its fluid cells, its values, thread).
template <class Fill>
GlobalArray on_threads(const LevelArrays& level, const GlobalArray& described, int components, Fill fill) {
  GlobalArray array = level.describe(described, components);
  array.read = [=, &local = level.local(), &pool = level.pool()](const Box& slab, std::span<double> values) {
    local.lattice->await_moments();
    const std::vector<Box> parts =
        slabs(slab, std::clamp(slab.volume() / (Index{2} * pool.size()), part_cells / 8, part_cells));
    pool.for_each(parts.size(), [&](std::size_t n, int thread) {
      const Box& part = parts[n];
      fill(part, local.mesh.layout.stretches(part),
           values.subspan(slab.offset_of(part.lo) * components, part.volume() * components), thread);
    });
  };
  return array;
}

/// `cells(part, fluid, thread)` gives something for each cell, and `value(that, component)` what the file holds.
template <class Cells, class Value>
GlobalArray derived(const LevelArrays& level, const GlobalArray& described, int components, Cells cells, Value value) {
  return on_threads(level, described, components,
                    [=](const Box& part, std::span<const Stretch> fluid, std::span<double> values, int thread) {
                      for (auto next = values.begin(); const auto& cell : cells(part, fluid, thread)) {
                        for (int component = 0; component < components; ++component) *next++ = value(cell, component);
                      }
                    });
}

/// Adds the datum and an offset in the fluid.
GlobalArray with_datum(GlobalArray pressure, const LevelArrays& level, double offset) {
  const LocalLevel& local = level.local();
  const PressureDatum& datum = local.level.flow.datum;
  const bool has_datum = datum.level != 0 || datum.has_weight();
  if (!has_datum && offset == 0) return pressure;
  // Beside 101325 Pa, single precision resolves only 0.008.
  const FlowCase& flow = local.level.flow;
  const double highest = std::abs(datum.level) + datum.most_hydrostatic(flow.grid.size);
  if (highest > flow.units.density * std::pow(flow.reference_velocity, 2)) pressure.type = NumberType::f64;
  pressure.read = [&local, &datum, &pool = level.pool(), offset, read = std::move(pressure.read)](
                      const Box& slab, std::span<double> values) {
    read(slab, values);
    const std::vector<Stretch> fluid = local.mesh.layout.stretches(slab);
    pool.for_each(fluid.size(), [&](std::size_t number, int /*thread*/) {
      const Stretch& stretch = fluid[number];
      for (Index n = 0; n < stretch.length; ++n)
        values[stretch.offset + n] +=
            offset + datum.at_start(local.level.to_coarsest(centre_of(stretch.first + Index3{n, 0, 0})));
    });
  };
  return pressure;
}

/// A plate that fills no cell shows by its core.
void mark_moving_bodies(const MovingBodies& moving, std::span<const Pose> poses, const Box& slab,
                        std::span<double> solid) {
  for_each_cell(intersection(slab, moving.swept), [&](Index3 cell) {
    const Cover cover = moving.cover(cell, poses);
    if (cover.fill >= 0.5F || cover.gap == 0) solid[slab.offset_of(cell)] = 1;
  });
}

GlobalArray solid_cells(const LevelArrays& level, Index step) {
  const MovingBodies& moving = *level.local().mesh.moving;
  return level.array({"solid", "1 in bodies, 0 in the fluid", "1", NumberType::u8}, 1,
                     [&moving, poses = moving.clock.poses(level.local().steps_at(step))](
                         const Box& slab, std::span<const Stretch> fluid, std::span<double> values) {
                       std::fill(values.begin(), values.end(), 1);
                       for (const Stretch& stretch : fluid) std::fill_n(&values[stretch.offset], stretch.length, 0);
                       mark_moving_bodies(moving, poses, slab, values);
                     });
}

void add_moments(std::vector<GlobalArray>& arrays, const LevelArrays& level, Index step, const FieldOffsets& offsets) {
  using Cell = Moments<double>;
  const Units& units = level.local().level.units;
  const auto by_thread = std::make_shared<std::vector<std::vector<Cell>>>(level.pool().size());
  const auto moments =
      [ =, &local = level.local() ](const Box& part, std::span<const Stretch> fluid, int thread) -> const auto& {
    std::vector<Cell>& cells = (*by_thread)[thread];
    cells.assign(part.volume(), {});
    local.lattice->read_moments(fluid, local.steps_at(step), cells);
    return cells;
  };
  arrays.push_back(derived(level, {"velocity", "velocity", speed_unit}, 3, moments,
                           [&units](const Cell& cell, int axis) { return units.velocity() * cell.velocity[axis]; }));
  arrays.push_back(derived(level, {"pressure", "gauge pressure", pressure_unit}, 1, moments,
                           [&units](const Cell& cell, int) { return units.pressure() * cell.density / 3; }));
  arrays.back() = with_datum(std::move(arrays.back()), level, offsets.pressure);
  const auto density = [&units, moments, excess = offsets.excess](const Box& part, std::span<const Stretch> fluid,
                                                                  std::span<double> values, int thread) {
    const std::vector<Cell>& cells = moments(part, fluid, thread);
    std::fill(values.begin(), values.end(), units.density);
    for (const Stretch& stretch : fluid) {
      for (Index n = stretch.offset; n < stretch.offset + stretch.length; ++n)
        values[n] = units.density * (1 + cells[n].density - excess);
    }
  };
  arrays.push_back(on_threads(level, {"density", "density", "mass/length^3"}, 1, density));
  arrays.push_back(solid_cells(level, step));
}

void add_from_gradients(std::vector<GlobalArray>& arrays, const LevelArrays& level,
                        const std::shared_ptr<Gradients>& gradients) {
  const double rate = 1 / level.local().level.units.time;
  const auto cells = [gradients](const Box& part, std::span<const Stretch> fluid, int thread) -> const auto& {
    return gradients->of(part, fluid, thread);
  };
  arrays.push_back(
      derived(level, {"vorticity", "curl of the velocity", "1/time"}, 3, cells, [rate](const Gradient& d, int axis) {
        const int a = (axis + 1) % 3;
        const int b = (axis + 2) % 3;
        return rate * (d[a][b] - d[b][a]);
      }));
  // Half of the rotation rate squared less the strain rate squared (Hunt, Wray and Moin 1988).
  arrays.push_back(
      derived(level, {"q_criterion", "positive in vortices", "1/time^2"}, 1, cells, [rate](const Gradient& d, int) {
        double sum = 0;
        for (int n = 0; n < 9; ++n) sum += d[n / 3][n % 3] * d[n % 3][n / 3];
        return -rate * rate * sum / 2;
      }));
  const auto viscosity = [rate, &flow = level.local().level.flow](const Gradient& d, int) {
    double square = 0;  // 2 S:S
    for (int n = 0; n < 9; ++n) square += d[n / 3][n % 3] * (d[n / 3][n % 3] + d[n % 3][n / 3]);
    return flow.viscosity_at(rate * std::sqrt(std::max(square, 0.0)));
  };
  arrays.push_back(derived(level, {"viscosity", "kinematic viscosity", "length^2/time"}, 1, cells, viscosity));
}

void add_means(std::vector<GlobalArray>& arrays, const LevelArrays& level, double pressure_offset, TimeWindow window) {
  LocalLevel& local = level.local();
  const Units& units = local.level.units;
  const MeanArrays means{units.dimensions};
  // One of `numbers` for each component, as far as they go.
  const auto add = [&](GlobalArray described, int components, const std::vector<int>& numbers, double unit) {
    described.long_name += fmt::format(" from t = {:.10g} to {:.10g}", window.from, window.to);
    const auto fill = [=, &local](const Box& slab, std::span<const Stretch> fluid, std::span<double> values) {
      std::vector<double> column(slab.volume());
      for (std::size_t component = 0; component < numbers.size(); ++component) {
        local.lattice->read(fluid, CellArrays(local.level.flow).means + numbers[component], 0, column);
        for (std::size_t n = 0; n < column.size(); ++n) values[n * components + component] = unit * column[n];
      }
    };
    arrays.push_back(level.array(std::move(described), components, fill));
  };
  std::vector<int> velocity(units.dimensions);
  for (int axis = 0; axis < units.dimensions; ++axis) velocity[axis] = MeanArrays::velocity(axis);
  add({"mean_velocity", "velocity, averaged", speed_unit}, 3, velocity, units.velocity());
  add({"mean_pressure", "gauge pressure, averaged", pressure_unit}, 1, {MeanArrays::density}, units.pressure() / 3);
  arrays.back() = with_datum(std::move(arrays.back()), level, pressure_offset);
  for (int a = 0; a < units.dimensions; ++a) {
    for (int b = a; b < units.dimensions; ++b) {
      add({fmt::format("reynolds_stress_{}{}", "xyz"[a], "xyz"[b]), "covariance of the velocity", "length^2/time^2"}, 1,
          {means.covariance(a, b)}, units.velocity() * units.velocity());
    }
  }
}

}  // namespace

double snapshot_buffer_bytes(const Forest& forest, const Machine& machine) {
  // The moments and gradients of one part, which is as thin as a plane, and the moments of three planes around it.
  constexpr double per_cell = 4 * sizeof(Moments<double>) + sizeof(Gradient);
  const Index at_once = std::min(machine.threads, 4) * part_cells;  // more threads take smaller parts
  double cells = 0;
  for (int level = 0; level < forest.tree().levels(); ++level)
    cells += std::min(forest.cost(level, machine.rank).updates, static_cast<double>(at_once));
  return per_cell * cells;
}

std::vector<SnapshotAxis> snapshot_axes(const FlowCase& flow) {
  std::vector<SnapshotAxis> axes;
  axes.reserve(flow.dimensions());
  for (int axis = 0; axis < flow.dimensions(); ++axis)
    axes.push_back({std::string(1, "xyz"[axis]), flow.grid.size[axis], flow.units.min[axis], flow.units.length});
  return axes;
}

std::vector<GlobalArray> present_fields(const LevelArrays& level, Index step, double offset) {
  const Units& units = level.local().level.units;
  const auto from_moments = [&](const GlobalArray& described, int components, auto value) {
    const auto fill = [=, &local = level.local()](const Box& slab, std::span<const Stretch> fluid,
                                                  std::span<double> values) {
      std::vector<Moments<double>> cells(slab.volume());
      local.lattice->read_moments(fluid, local.steps_at(step), cells);
      for (std::size_t n = 0; n < values.size(); ++n)
        values[n] = value(cells[n / components], static_cast<int>(n % components));
    };
    return level.array(described, components, fill);
  };
  const auto velocity = [&units](const Moments<double>& cell, int axis) {
    return units.velocity() * cell.velocity[axis];
  };
  const auto pressure = [&units](const Moments<double>& cell, int) { return units.pressure() * cell.density / 3; };
  return {from_moments({"velocity", "velocity", speed_unit}, 3, velocity),
          with_datum(from_moments({"pressure", "gauge pressure", pressure_unit}, 1, pressure), level, offset),
          solid_cells(level, step)};
}

Snapshot take_snapshot(std::span<const LevelArrays> levels, const Forest& forest, Index step,
                       const FieldOffsets& offsets, const FlowOutput& output, const Communicator& ranks) {
  const FlowCase& flow = levels.front().local().level.flow;
  Snapshot snapshot{.name = "flow", .axes = snapshot_axes(flow), .outlasts_steps = true};
  for (const LevelArrays& level : levels) {
    std::vector<GlobalArray>& arrays = levels.size() == 1 ? snapshot.arrays : snapshot.levels.emplace_back();
    add_moments(arrays, level, step, offsets);
    if (output.writes("vorticity") || output.writes("q_criterion") || output.writes("viscosity"))
      add_from_gradients(arrays, level,
                         std::make_shared<Gradients>(level.local(), forest, step, ranks, level.pool().size()));
    std::erase_if(arrays, [&](const GlobalArray& array) { return !output.writes(array.name); });
    if (offsets.window) add_means(arrays, level, offsets.mean_pressure, *offsets.window);
    if (!level.local().lattice->keep_moments(level.local().steps_at(step))) snapshot.outlasts_steps = false;
  }
  return snapshot;
}

}  // namespace tacit::lbm
