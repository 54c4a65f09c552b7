#include "solvers/lbm/results/steadiness.hpp"

#include <numbers>

namespace tacit::lbm {

bool Steadiness::is_due(Index step, Index shortest) {
  Index interval = shortest;
  while (16 * interval <= step) interval *= 2;
  return step % interval == 0;
}

// What decays in a time T has its rate of change times T still to go. A slow decay may hide behind a fast one, so T
// is at least the age of the run, and, unless a stream flushes the box, viscosity's time for the reference length.
void Steadiness::compare(Index step, double change, const FlowCase& flow) {
  const Index earlier_step = std::exchange(compared_step, step);
  if (earlier_step < 0) return;
  const double age = static_cast<double>(step) - flow.units.steps_until(0);
  const auto interval = static_cast<double>(step - earlier_step);
  const double earlier_rate = std::exchange(rate, change / interval);

  double decay = age;
  if (!flow.scales.has_inlet) {
    const double length = std::min(flow.reference_length, flow.longest_side()) / std::numbers::pi;
    decay = std::max(decay, length * length / flow.viscosity_at(flow.reference_velocity / length) / flow.units.time);
  }
  const double round_off = flow.execution.precision == Precision::f64 ? 1e-14 : 4e-6;
  if (change > round_off) {
    constexpr double longest = 100;  // in ages: a change that does not fall may be a flicker
    decay = std::max(decay, interval / std::max(std::log(earlier_rate / rate), interval / (longest * age)));
  }
  const bool has_constant_drive = flow.timetable.time_at(earlier_step) >= flow.scales.constant_from;
  earlier_estimate = std::exchange(estimate, has_constant_drive ? std::min(rate * decay, unknown) : unknown);
}

}  // namespace tacit::lbm
