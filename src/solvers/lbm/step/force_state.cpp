#include "solvers/lbm/step/force_state.hpp"

namespace tacit::lbm {
namespace {

/// Calls visit(axis, fluid cells, a value for each cell of their box) for each of these axes and each part of a level.
template <class Visit>
void for_each_forced_piece(LocalLevel& local, const std::vector<int>& axes, Visit visit) {
  for (const int axis : axes) {
    for (const Piece& piece : local.mesh.layout.pieces(1 << 17)) {
      const std::vector<Stretch> fluid = local.mesh.layout.stretches(piece.cells);
      std::vector<double> values(piece.cells.volume());
      if (!fluid.empty()) visit(axis, fluid, values);
    }
  }
}

/// At the start, and in lattice units.
void sample_force(CaseFormula force, const Units& units, std::span<const Stretch> fluid, std::span<double> values) {
  for (const Stretch& stretch : fluid) {
    for (Index n = 0; n < stretch.length; ++n) {
      values[stretch.offset + n] =
          force.checked_at(units, centre_of(stretch.first + Index3{n, 0, 0}), 0) * units.time / units.velocity();
    }
  }
}

/// Adds `share` of a force to the momentum.
void add_momentum(LocalLevel& local, Index own_step, int axis, std::span<const Stretch> fluid,
                  std::span<const double> force, double share) {
  const int q = local.level.flow.q;
  std::vector<double> values(force.size());
  for (int i = 0; i < q; ++i) {
    const double factor = 3 * weight(q, i) * static_cast<double>(velocity(i)[axis]) * share;
    if (factor == 0) continue;
    local.lattice->read(fluid, i, own_step, values);
    for (std::size_t n = 0; n < values.size(); ++n) values[n] += factor * force[n];
    local.lattice->write(fluid, i, own_step, values);
  }
}

}  // namespace

void write_force_profiles(LocalLevel& local) {
  const FlowCase& flow = local.level.flow;
  for_each_forced_piece(
      local, flow.forced_axes, [&](int axis, std::span<const Stretch> fluid, std::span<double> values) {
        const CaseFormula& source = flow.varying_force[axis];
        const auto parts = source.formula.separate("t");
        sample_force({parts ? parts->second : Formula(1), source.setting}, local.level.units, fluid, values);
        local.lattice->write(fluid, CellArrays(flow).force_profile + flow.number_of_forced(axis), 0, values);
      });
}

void start_force(LocalLevel& local) {
  const FlowCase& flow = local.level.flow;
  for_each_forced_piece(local, flow.forced_axes,
                        [&](int axis, std::span<const Stretch> fluid, std::span<double> values) {
                          sample_force(flow.varying_force[axis], local.level.units, fluid, values);
                          local.lattice->write(fluid, CellArrays(flow).force + flow.number_of_forced(axis), 0, values);
                          add_momentum(local, 0, axis, fluid, values, 0.5);
                        });
}

void start_buoyancy(LocalLevel& local) {
  const FlowCase& flow = local.level.flow;
  if (!flow.is_buoyant()) return;
  for_each_forced_piece(local, {0, 1, 2}, [&](int axis, std::span<const Stretch> fluid, std::span<double> values) {
    local.lattice->read(fluid, CellArrays(flow).buoyancy, 0, values);
    add_momentum(local, 0, axis, fluid, values, flow.buoyancy_axis[axis] / 2);
  });
}

void rescale_force(LocalLevel& local, Index step, double ratio) {
  const FlowCase& flow = local.level.flow;
  const Index own_step = local.steps_at(step);
  for_each_forced_piece(local, flow.forced_axes,
                        [&](int axis, std::span<const Stretch> fluid, std::span<double> values) {
                          const int array = CellArrays(flow).force + flow.number_of_forced(axis);
                          local.lattice->read(fluid, array, own_step, values);
                          add_momentum(local, own_step, axis, fluid, values, ratio * (ratio - 1) / 2);
                          for (double& value : values) value *= ratio * ratio;
                          local.lattice->write(fluid, array, own_step, values);
                        });
}

}  // namespace tacit::lbm
