#include "solvers/lbm/step/scalar_transport.hpp"

#include "solvers/lbm/physics/scalar_coupling.hpp"

namespace tacit::lbm {

ScalarTransport::ScalarTransport(const Forest& forest, Hierarchy& hierarchy)
    : cells_(forest, hierarchy),
      writing_buoyancy_(hierarchy.subdomain(), [this](Step& step) { record_buoyancy(step); }) {
  const FlowCase& flow = cells_.flow;
  for (const Scalar& scalar : scalars_of(flow)) scalars_.emplace_back(scalar, cells_);
  cells_.mesh.wall_cells = {};
  cells_.mesh.solid_cells = {};
  for (int level = 0; flow.is_buoyant() && level < forest.tree().levels(); ++level) {
    const Buoyancy& buoyancy = *flow.scalars->buoyancy;
    std::vector<double> at_centres(flow.grid.size[buoyancy.axis] << level);
    for (std::size_t n = 0; n < at_centres.size(); ++n)
      at_centres[n] = buoyancy.neutral[(2 * n + 1) << (flow.finest_level() - level)];
    neutral_.push_back(cells_.space.upload(at_centres));
  }
}

// Reading the flow costs about as much as a step of one scalar. The velocity is frozen meanwhile, so the fluid must not
// get further than half of a cell.
void ScalarTransport::choose_pace(double stiffness) {
  const FlowCase& flow = cells_.flow;
  const double cells_per_step = std::ldexp(flow.scales.top_speed / flow.units.velocity(), flow.finest_level());
  const auto cost = [&](Pace of) {
    return static_cast<double>(1 + of.steps * std::ssize(scalars_)) / static_cast<double>(of.interval);
  };
  for (const Index interval : {1, 2, 4, 8}) {
    const auto span = static_cast<double>(interval);
    const Pace tried{interval, std::max<Index>(std::llround(std::ceil(span * stiffness)), 1)};
    if (interval == 1 || ((tried.steps == 1 || span * cells_per_step <= 0.5) && cost(tried) < cost(pace))) pace = tried;
  }
}

void ScalarTransport::begin(Index step) {
  reached_ = step - step % pace.interval;
  for (CarriedScalar& scalar : scalars_) scalar.fill_ghosts();
  if (!neutral_.empty()) writing_buoyancy_.run(scalars_.front().steps());
}

void ScalarTransport::follow(Index step) {
  if (step <= reached_ || step % pace.interval != 0) return;
  restore();
  advance(step);
  reached_ = step;
  scalars_.front().settle_solids(step);
  if (!neutral_.empty()) writing_buoyancy_.queue(scalars_.front().steps());
}

void ScalarTransport::advance(Index step) {
  cells_.read_flow(step);
  const Index steps = ceil_div((step - reached_) * pace.steps, pace.interval);
  const double span = static_cast<double>(step - reached_) / static_cast<double>(steps);
  for (CarriedScalar& scalar : scalars_) {
    for (Index n = 0; n < steps; ++n)
      scalar.advance(static_cast<double>(reached_) + static_cast<double>(n) * span, span);
  }
}

void ScalarTransport::preview(Index step) {
  if (step == previewed_.value_or(reached_)) return;
  restore();
  for (CarriedScalar& scalar : scalars_) scalar.keep();
  advance(step);
  previewed_ = step;
}

void ScalarTransport::restore() {
  if (!std::exchange(previewed_, std::nullopt)) return;
  for (CarriedScalar& scalar : scalars_) scalar.restore();
}

void ScalarTransport::record_buoyancy(Step& step) const {
  const FlowCase& flow = cells_.flow;
  const Buoyancy& buoyancy = *flow.scalars->buoyancy;
  for (const LocalLevel& local : cells_.hierarchy.local_levels()) {
    const Units& units = local.level.units;
    with_storage(flow.execution.precision, [&]<class Stored>(Stored /*value*/) {
      using Real = Arithmetic<Stored>;
      Real* force = local.mesh.buoyant_force(flow, static_cast<Real*>(local.lattice->extras())).size;
      cells_.run_over(step, local.named("write buoyancy"), cells_.mesh.runs_of_level[local.level.number],
                      WriteBuoyancy<Real>{scalars_.front().arrays(), neutral_[local.level.number].data(),
                                          buoyancy.axis == 0 ? 1 : 0,
                                          norm(buoyancy.per_degree) * units.time / units.velocity(), force});
    });
  }
}

}  // namespace tacit::lbm
