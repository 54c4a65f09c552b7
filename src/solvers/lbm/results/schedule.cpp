#include "solvers/lbm/results/schedule.hpp"

#include "run/row_spacing.hpp"
#include "solvers/lbm/case/motion.hpp"
#include "solvers/lbm/mesh/workload.hpp"
#include "solvers/lbm/results/flow_monitor.hpp"

namespace tacit::lbm {
namespace {

/// Divisors of the checks' interval, so that measurements fall on the same steps and share their sums.
constexpr std::array<Index, 7> intervals{1, 2, 4, 8, 24, 40, Schedule::check_interval};

Index longest_within(double steps) {
  return *std::prev(std::upper_bound(intervals.begin() + 1, intervals.end(), steps));
}

/// The share of the time that rows or samples are given.
constexpr double allowance = 0.03;

Index shortest_from(double least) {
  const auto* const found = std::lower_bound(intervals.begin(), intervals.end(), least);
  return found != intervals.end() ? *found : round_up(std::llround(least), Schedule::check_interval);
}

}  // namespace

std::optional<TimeWindow> in_time(const std::optional<TimeWindow>& steps, const Timetable& timetable) {
  if (!steps) return std::nullopt;
  return TimeWindow{timetable.time_at(std::llround(steps->from)), timetable.time_at(std::llround(steps->to))};
}

// Costs are in updates of a cell.
Schedule::Schedule(const FlowCase& flow, const Octree& tree)
    : passage_steps_(flow.passage_steps()), has_bodies_or_probes_(!flow.bodies.empty() || !flow.probes.empty()) {
  constexpr double load_over_bounce = 2.5;  // of a link
  constexpr double per_body_or_probe = 200;
  constexpr double per_pause = 500;
  const double per_cell = (flow.execution.precision == Precision::f64 ? 15.0 : 24.0) / flow.q;
  double sums = 0;
  double sample = per_pause + per_body_or_probe * static_cast<double>(flow.bodies.size() + flow.probes.size());
  for (int level = 0; level < tree.levels(); ++level) {
    for (const BoxCost& part : estimate_costs(Level(flow, tree, level), 1)) {
      updates_per_step_ += std::ldexp(part.cost.work, level);
      sums += per_cell * part.cost.updates;
      if (part.cost.updates > 0) sample += load_over_bounce * (part.cost.work - part.cost.updates);
    }
  }
  for (const Body& body : flow.bodies) {
    constexpr double per_covered_cell = 20;
    if (body.motion) sample += per_covered_cell * body.motion->covered_cells(tree.levels() - 1);
  }
  updates_per_step_ = std::max(updates_per_step_, per_pause);
  row_steps_ = (sums + sample) / updates_per_step_;
  sample_interval_ = shortest_from((must_keep_mass(flow) ? row_steps_ : sample / updates_per_step_) / allowance);
}

// Where the usual rows take less than twice the allowance, the run is so long that its first samples cost nothing.
void Schedule::space_default_rows(Timetable& timetable) const {
  const double least = row_steps_ / allowance;
  const Index multiple = shortest_from(timetable.history.steps >= least / 2 ? least / 2 : least);
  tacit::space_default_rows(timetable, multiple, timetable.time_step, updates_per_step_);
}

// Enough for 80 samples in a shedding cycle. They start densely, so that a short window has some without the schedule
// depending on when the run ends, and thin out the sooner the more they cost.
bool Schedule::sample_due(Index step, Index first) const {
  if (step == 0 || step < first || !has_bodies_or_probes_) return false;
  const auto since = static_cast<double>(step - first);
  const bool is_free = static_cast<double>(step) * updates_per_step_ < negligible_updates;
  const double thinned = std::max(since / 32, is_free ? 0 : std::min(since, static_cast<double>(sample_interval_)));
  return step % longest_within(std::min(passage_steps_ / 16, thinned)) == 0;
}

// Even, since each weighs the same, and about eight in the time that the flow takes to pass a body.
Index Schedule::field_interval() const { return longest_within(passage_steps_ / 8); }

// Sound must cross the box before a flow rate can change much, and a sample may cost as much as a step.
Index Schedule::gauge_interval() const { return std::max<Index>(field_interval(), 24); }

}  // namespace tacit::lbm
