#include "solvers/lbm/step/scalar_start.hpp"

#include "io/stored_fields.hpp"
#include "solvers/lbm/step/force_state.hpp"

namespace tacit::lbm {
namespace {

/// None if the snapshot lacks the scalar. The flow has been read from it, so nothing else can be wrong.
std::optional<StoredFields> stored_scalar(const std::filesystem::path& snapshot, const std::string& name,
                                          const ScalarCells& cells) {
  std::vector<Box> bounds(cells.hierarchy.local_levels().size());
  for (const CellIndex* index : {&cells.mesh.fluid, &cells.mesh.solid}) {
    for (const NumberedRuns::Run& run : index->runs().all())
      bounds[run.level] = hull(bounds[run.level], run.cells.box());
  }
  std::vector<StoredFields::Region> regions;
  for (const LocalLevel& local : cells.hierarchy.local_levels()) {
    const Box& box = bounds[local.level.number];
    regions.push_back({local.level.units.to_case(to_point(box.lo)), local.level.units.to_case(to_point(box.hi))});
  }
  try {
    return StoredFields(snapshot, {name, "solid"}, regions);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

/// Multilinear among the stored cells that are solid, or else among those that are fluid.
std::optional<double> interpolate_scalar(const StoredFields& fields, Point place, bool is_solid) {
  const std::optional<StoredFields::Cell> own = fields.cell_at(place);
  if (!own) return std::nullopt;
  const Point offset = (1 / own->size) * (place - own->centre);
  double sum = 0;
  double weights = 0;
  for_each_cell({{}, {2, 2, fields.dimensions() - 1}}, [&](Index3 side) {
    Point there = own->centre;
    double weight = 1;
    for (int axis = 0; axis < fields.dimensions(); ++axis) {
      there[axis] += side[axis] == 0 ? 0 : std::copysign(own->size, offset[axis]);
      weight *= side[axis] == 0 ? 1 - std::abs(offset[axis]) : std::abs(offset[axis]);
    }
    const std::span<const double> values = fields.cell_at(there).value_or(*own).values;
    if ((values[1] != 0) != is_solid) return;
    sum += weight * (values[0] - own->values[0]);
    weights += weight;
  });
  return own->values[0] + (weights > 0 ? sum / weights : 0);
}

void write_start(const CarriedScalar& carried, const ScalarCells& cells, const std::optional<StoredFields>& stored) {
  CaseFormula initial = carried.scalar().initial;
  std::vector<double> values;
  const auto fill = [&](int level, Index3 first, Index length, Index place, bool is_solid) {
    const Units& units = cells.hierarchy.local_levels()[level].level.units;
    for (Index n = 0; n < length; ++n) {
      const Point centre = centre_of(first + Index3{n, 0, 0});
      const std::optional<double> found =
          stored ? interpolate_scalar(*stored, units.to_case(centre), is_solid) : std::nullopt;
      values[place + n] = found && std::isfinite(*found) ? *found : initial.checked_at(units, centre, 0);
    }
  };
  values.resize(cells.mesh.fluid.size());
  for (auto first = cells.mesh.first_cells.begin(); const ScalarRun& run : cells.mesh.runs)
    fill(run.level, *first++, run.length, run.place, false);
  carried.write(CarriedScalar::Column::value, 0, values);
  if (!carried.has(CarriedScalar::Column::solid)) return;
  values.assign(cells.mesh.solid.size(), 0);
  for (const NumberedRuns::Run& run : cells.mesh.solid.runs().all())
    fill(run.level, run.cells.box().lo, run.cells.x.size(), run.number, true);
  carried.write(CarriedScalar::Column::solid, 0, values);
}

}  // namespace

void start_scalars(ScalarTransport& transport, const std::optional<std::filesystem::path>& snapshot) {
  ScalarCells& cells = transport.cells();
  cells.hierarchy.subdomain().world().agree_on_input([&] {
    for (const CarriedScalar& carried : transport.scalars())
      write_start(carried, cells, snapshot ? stored_scalar(*snapshot, carried.scalar().name, cells) : std::nullopt);
  });
  transport.begin(0);
  std::ranges::for_each(cells.hierarchy.local_levels(), start_buoyancy);
  cells.read_flow(0);
}

}  // namespace tacit::lbm
