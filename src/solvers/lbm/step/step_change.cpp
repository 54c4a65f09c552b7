// In lattice units, velocities and strain rates go with the time step, and δρ and forces with its square.
#include "solvers/lbm/step/step_change.hpp"

namespace tacit::lbm {
namespace {

void change_piece(LocalLevel& local, const Box& cells, Index own_step, double ratio) {
  const std::vector<Stretch> fluid = local.mesh.layout.stretches(cells);
  if (fluid.empty()) return;
  const int q = local.level.flow.q;
  std::vector<double> values(cells.volume());
  std::vector<Moments<double>> before(values.size());
  for (int i = 0; i < q; ++i) {
    local.lattice->read(fluid, i, own_step, values);
    for (std::size_t n = 0; n < values.size(); ++n) {
      before[n].density += values[n];
      before[n].velocity = before[n].velocity + values[n] * to_point(velocity(i));
    }
  }
  // Half a step's force is in the momentum after a collision.
  const Point push = (1 - 1 / ratio) / 2 * local.level.relaxation.acceleration;
  for (int i = 0; i < CellArrays(local.level.flow).earlier_velocity; ++i) {
    local.lattice->read(fluid, i, own_step, values);
    for (std::size_t n = 0; n < values.size(); ++n) {
      const Moments<double> after{ratio * ratio * before[n].density, ratio * before[n].velocity + push};
      values[n] = i < q ? equilibrium(q, i, after) + ratio * (values[n] - equilibrium(q, i, before[n]))
                        : ratio * values[n];  // a sponge's mean momentum
    }
    local.lattice->write(fluid, i, own_step, values);
  }
}

}  // namespace

double equilibrium(int q, int i, const Moments<double>& cell) {
  const double along = dot(to_point(velocity(i)), cell.velocity);
  return weight(q, i) * (cell.density + 3 * along + 4.5 * along * along - 1.5 * dot(cell.velocity, cell.velocity));
}

void change_step(LocalLevel& local, Index step, double ratio) {
  for (const Piece& piece : local.mesh.layout.pieces(1 << 17))
    change_piece(local, piece.cells, local.steps_at(step), ratio);
  for (OpenCell& cell : local.mesh.open_cells.items) cell.mean_outflow *= ratio;
  for (Slip& slip : local.mesh.wall_layer.slips) slip = static_cast<float>(ratio) * slip;
}

}  // namespace tacit::lbm
