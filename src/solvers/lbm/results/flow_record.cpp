#include "solvers/lbm/results/flow_record.hpp"

#include <nlohmann/json.hpp>

namespace tacit::lbm {
namespace {

constexpr std::size_t lift_samples_per_interval = 4;

std::size_t numbers_per_interval(const FlowCase& flow) {
  return (15 + 2 * lift_samples_per_interval) * flow.bodies.size() + 4 * flow.probes.size() + 3;
}

/// Fewer where there are many bodies and probes.
std::size_t kept_intervals(const FlowCase& flow) {
  return std::clamp<std::size_t>(65536 / numbers_per_interval(flow), 128, 512);
}

}  // namespace

FlowRecord::FlowRecord(const FlowCase& flow)
    : flow_(&flow),
      samples_(2 * flow.bodies.size(), kept_intervals(flow)),
      lift_cycles_(flow.bodies.size(), CycleCounter(lift_samples_per_interval * kept_intervals(flow))) {}

double FlowRecord::bytes(const FlowCase& flow) {
  constexpr double bytes_per_number = 100;  // itself, and copies of it as JSON and as text
  return bytes_per_number * static_cast<double>(kept_intervals(flow) * numbers_per_interval(flow));
}

void FlowRecord::add(double step, const Loads& loads, std::span<const PointValue> probes) {
  std::vector<double> sample;
  for (const ForceTorque& load : loads.on_bodies)
    sample.insert(sample.end(), {dot(flow_->drag_axis, load.force), dot(flow_->lift_axis, load.force)});
  for (const auto& [force, torque] : loads.on_bodies)
    sample.insert(sample.end(), {force.x, force.y, force.z, torque.x, torque.y, torque.z});
  for (const auto& [velocity, pressure] : probes)
    sample.insert(sample.end(), {velocity.x, velocity.y, velocity.z, pressure});
  sample.push_back(loads.lost_mass);
  sample.insert(sample.end(), loads.powers.begin(), loads.powers.end());
  samples_.add(step, sample);
  for (std::size_t body = 0; body < lift_cycles_.size(); ++body) {
    CycleCounter& cycles = lift_cycles_[body];
    if (cycles.is_full()) cycles.make_room(noise(body));
    cycles.add(step, sample[lift_of(body)]);
  }
}

void FlowRecord::start_at(double step) {
  samples_.start_at(step);
  for (CycleCounter& cycles : lift_cycles_) cycles.start_at(window() ? window()->from : step);
}

// Sound that still rings is no shedding.
double FlowRecord::noise(std::size_t body) const { return 1e-3 * std::abs(samples_.mean(drag_of(body)).value_or(0)); }

Point FlowRecord::mean_vector(std::size_t first) const {
  return {*samples_.mean(first), *samples_.mean(first + 1), *samples_.mean(first + 2)};
}

double FlowRecord::largest_drift(std::size_t first) const {
  return std::max({samples_.drift(first), samples_.drift(first + 1), samples_.drift(first + 2)});
}

std::optional<FlowRecord::OfBody> FlowRecord::body(std::size_t body) const {
  if (!window()) return std::nullopt;
  return OfBody{.mean = {mean_vector(first_of_body(body)), mean_vector(first_of_body(body) + 3)},
                .mean_drag = *samples_.mean(drag_of(body)),
                .mean_lift = *samples_.mean(lift_of(body)),
                .max_drag = *samples_.maximum(drag_of(body)),
                .max_lift = *samples_.maximum(lift_of(body)),
                .frequency = lift_cycles_[body].frequency(noise(body))};
}

std::optional<PointValue> FlowRecord::probe(std::size_t probe) const {
  if (!window()) return std::nullopt;
  return PointValue{mean_vector(first_of_probe(probe)), *samples_.mean(first_of_probe(probe) + 3)};
}

double FlowRecord::lost_mass() const { return samples_.mean(first_of_probe(flow_->probes.size())).value_or(0); }

double FlowRecord::power(std::size_t body) const {
  return *samples_.mean(first_of_probe(flow_->probes.size()) + 1 + body);
}

void FlowRecord::add_notes(Json& notes) const {
  notes["samples"] = samples_.to_json();
  Json& all_cycles = notes["lift_cycles"] = Json::array();
  for (const CycleCounter& cycles : lift_cycles_) all_cycles.push_back(cycles.to_json());
}

void FlowRecord::resume(const Json& notes) {
  if (notes.contains("sample_steps")) return add_listed_samples(notes);
  samples_.restore(notes.at("samples"));
  for (std::size_t body = 0; body < lift_cycles_.size(); ++body)
    lift_cycles_[body].restore(notes.at("lift_cycles").at(body));
}

// Older checkpoints list every sample. The oldest have no force along z, and no loss of mass.
void FlowRecord::add_listed_samples(const Json& notes) {
  const Json& steps = notes.at("sample_steps");
  for (std::size_t n = 0; n < steps.size(); ++n) {
    if (steps[n] < flow_->timetable.first_averaged_step) continue;
    const auto vector = [n](const Json& series) {
      return Point{series.at(0).at(n), series.at(1).at(n), series.size() > 2 ? series[2].at(n).get<double>() : 0};
    };
    Loads loads;
    if (notes.contains("lost_mass_samples")) loads.lost_mass = notes["lost_mass_samples"].at(n);
    for (std::size_t body = 0; body < flow_->bodies.size(); ++body)
      loads.on_bodies.push_back(
          {vector(notes.at("body_samples").at(body)), vector(notes.at("torque_samples").at(body))});
    std::vector<PointValue> probes;
    for (const Json& probe : notes.at("probe_samples")) probes.push_back({vector(probe), probe.at(3).at(n)});
    add(steps[n], loads, probes);
  }
}

}  // namespace tacit::lbm
