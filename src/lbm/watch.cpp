#include "lbm/watch.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"

namespace tacit::lbm {
namespace {

constexpr Cadence health_checks{120};  // a multiple of most counts of recorded steps

}  // namespace

Watch::Watch(const FlowCase& flow, Lattice& lattice, Index fluid_cells, const Communicator& ranks)
    : flow_(flow), lattice_(lattice), ranks_(ranks), fluid_cells_(static_cast<double>(fluid_cells)) {
  // An even count of steps, since some flows keep a tiny flicker between odd and even ones for ever.
  if (flow.steady_change) comparisons_.steps = 2 * std::max(1.0, std::round(flow.passage_steps() / 2));
}

Index Watch::next_check(Index step) const {
  return std::min(health_checks.next_after(step), comparisons_.next_after(step));
}

void Watch::check(Index step) {
  if (health_checks.due(step) || comparisons_.due(step)) survey(step, comparisons_.due(step));
  // Fluid that is still waiting for its inflow to start is not steady.
  if (step == 0 || !comparisons_.due(step) || sum(Survey::speed_squared) == 0) return;
  memory.change =
      std::sqrt(sum(Survey::change_squared) / sum(Survey::speed_squared)) * flow_.passage_steps() / comparisons_.steps;
}

Totals Watch::totals(Index step) {
  survey(step, false);
  const double speed = flow_.units.velocity();
  const Point velocity_sum{sum(Survey::velocity_x), sum(Survey::velocity_y), sum(Survey::velocity_z)};
  return {(sum(Survey::density) - memory.initial_density_sum) / (fluid_cells_ + memory.initial_density_sum),
          speed * speed * sum(Survey::speed_squared) / (2 * fluid_cells_),
          speed / static_cast<double>(flow_.grid.box().volume()) * velocity_sum};
}

void Watch::survey(Index step, bool compare) {
  if (step == surveyed_step_) return;
  Survey found = lattice_.survey(step, compare);
  ranks_.sum(found.sums);
  if (ranks_.max(found.top_speed_squared) > sound_speed * sound_speed ||
      std::isnan(found.sums[Survey::density].value())) {
    report_divergence(found, step);
  }
  survey_ = found;
  surveyed_step_ = step;
  if (step == 0) memory.initial_density_sum = sum(Survey::density);
}

Index3 Watch::fastest_cell_of_all(const Survey& found) const {
  const bool is_here = found.top_speed_squared == ranks_.max(found.top_speed_squared);
  for (const std::vector<Index3>& cells : ranks_.gather_all(std::vector<Index3>(is_here ? 1 : 0, found.fastest_cell))) {
    if (!cells.empty()) return cells.front();
  }
  return {};
}

void Watch::report_divergence(const Survey& found, Index step) const {
  const double speed = std::sqrt(ranks_.max(found.top_speed_squared));
  const auto place = [&](const Survey& survey) { return flow_.units.describe(centre_of(fastest_cell_of_all(survey))); };
  std::string symptom =
      fmt::format("the speed at {} is {:.3g} times the lattice's speed of sound", place(found), speed / sound_speed);
  if (speed <= sound_speed)
    symptom = fmt::format("the pressure has run away, and the flow is fastest at {}", place(found));
  if (std::isinf(speed) && surveyed_step_ < 0) symptom = fmt::format("values are not finite at {}", place(found));
  if (std::isinf(speed) && surveyed_step_ >= 0) {
    // By now this may have spread far from where it began.
    symptom = fmt::format("values are not finite at {}, and at step {} the flow was fastest at {}", place(found),
                          surveyed_step_, place(survey_));
  }
  throw RunError(fmt::format(
      "the flow diverged by step {} (t = {:.5g}): {}. The relaxation time is {:.6g}; "
      "lower domain.cell_size or raise fluid.viscosity to take it further from 0.5, or lower lattice.velocity "
      "if the flow is much faster than reference.velocity",
      step, flow_.timetable.time_at(step), symptom, 1 / flow_.relaxation.even));
}

}  // namespace tacit::lbm
