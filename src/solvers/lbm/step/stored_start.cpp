#include "solvers/lbm/step/stored_start.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/stored_fields.hpp"
#include "solvers/lbm/step/step_change.hpp"

namespace tacit::lbm {
namespace {

/// The values of a stored cell.
enum StoredValue : std::size_t { stored_velocity = 0, stored_pressure = 3, stored_solid = 4, stored_count = 5 };

StoredFields read_own_part(const std::filesystem::path& snapshot, const Hierarchy& hierarchy) {
  std::vector<StoredFields::Region> regions;
  for (const LocalLevel& local : hierarchy.local_levels()) {
    for (const Box& patch : local.mesh.layout.patches())
      regions.push_back({local.level.units.to_case(to_point(patch.lo)), local.level.units.to_case(to_point(patch.hi))});
  }
  StoredFields fields(snapshot, {"velocity", "pressure", "solid"}, regions);
  const Units& units = hierarchy.local_levels().front().level.flow.units;
  const auto [min, max] = fields.extent();
  bool fits = fields.dimensions() == units.dimensions;
  // A box may have been grown to fit its cells.
  for (int axis = 0; axis < units.dimensions; ++axis)
    fits = fits && std::max(min[axis] - units.min[axis], units.max[axis] - max[axis]) <= 1.001 * units.length;
  if (!fits) throw std::runtime_error("its box does not cover this case's");
  return fields;
}

/// Multilinear. Solid cells are fluid at rest, but have no pressure.
Moments<double> interpolate_stored(const StoredFields& fields, Index3 cell, const Level& level) {
  const Units& units = level.units;
  const Point place = units.to_case(centre_of(cell));
  const std::optional<StoredFields::Cell> own = fields.cell_at(place);
  if (!own || own->values.size() != stored_count) throw std::runtime_error("it is no snapshot of a flow");
  const Point offset = (1 / own->size) * (place - own->centre);
  Point velocity;
  double pressure = 0;
  double wet = 0;
  for_each_cell({{}, {2, 2, units.dimensions - 1}}, [&](Index3 side) {
    Point there = own->centre;
    double weight = 1;
    for (int axis = 0; axis < units.dimensions; ++axis) {
      there[axis] += side[axis] == 0 ? 0 : std::copysign(own->size, offset[axis]);
      weight *= side[axis] == 0 ? 1 - std::abs(offset[axis]) : std::abs(offset[axis]);
    }
    const auto [centre, size, values] = fields.cell_at(there).value_or(*own);
    if (values[stored_solid] != 0) return;
    const Point in_cells = (1 / level.flow.units.length) * (centre - units.min);
    velocity =
        velocity + weight * Point{values[stored_velocity], values[stored_velocity + 1], values[stored_velocity + 2]};
    pressure += weight * (values[stored_pressure] - level.flow.datum.at_start(in_cells));
    wet += weight;
  });
  return {wet > 0 ? 3 * pressure / wet / units.pressure() : 0, (1 / units.velocity()) * velocity};
}

void write_stored_piece(const StoredFields& fields, const Box& cells, LocalLevel& local) {
  const std::vector<Stretch> fluid = local.mesh.layout.stretches(cells);
  if (fluid.empty()) return;
  std::vector<Moments<double>> moments(cells.volume());
  for (const Stretch& stretch : fluid) {
    for (Index n = 0; n < stretch.length; ++n) {
      Moments<double>& cell = moments[stretch.offset + n];
      cell = interpolate_stored(fields, stretch.first + Index3{n, 0, 0}, local.level);
      if (!(norm(cell.velocity) < 0.3 && std::abs(cell.density) < 0.5))
        throw std::runtime_error("its speed or its level of pressure is too far from this case's for the time step");
      // Half a step's force is in the momentum after a collision.
      cell.velocity = cell.velocity + 0.5 * local.level.relaxation.acceleration;
    }
  }
  const int q = local.level.flow.q;
  std::vector<double> values(moments.size());
  for (int i = 0; i < q; ++i) {
    std::ranges::transform(moments, values.begin(),
                           [&](const Moments<double>& cell) { return equilibrium(q, i, cell); });
    local.lattice->write(fluid, i, 0, values);
  }
}

}  // namespace

void write_stored_state(const std::filesystem::path& snapshot, Hierarchy& hierarchy) {
  try {
    const StoredFields fields = read_own_part(snapshot, hierarchy);
    for (LocalLevel& local : hierarchy.local_levels()) {
      for (const Piece& piece : local.mesh.layout.pieces(1 << 17)) write_stored_piece(fields, piece.cells, local);
    }
  } catch (const gpu::DeviceError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: the run cannot start from this file ({}); give --start-from a run of a like case",
                                 printable(snapshot.string(), 400), error.what()));
  }
}

}  // namespace tacit::lbm
