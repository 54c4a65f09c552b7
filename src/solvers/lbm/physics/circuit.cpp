#include "solvers/lbm/physics/circuit.hpp"

#include <nlohmann/json.hpp>

#include "solvers/lbm/physics/opening_links.hpp"

namespace tacit::lbm {
namespace {

/// A capacitance that drains through a resistance, while its inflow changes evenly from q₀ to q₁. Its pressure comes to
/// `kept` times what it was, plus R (`early` q₀ + `late` q₁).
struct Discharge {
  Discharge(const Windkessel& windkessel, double duration) {
    const double time_constant = windkessel.distal_resistance * windkessel.capacitance;
    if (time_constant == 0) return;
    kept = std::exp(-duration / time_constant);
    const double mean_kept = duration > 0 ? -std::expm1(-duration / time_constant) * time_constant / duration : 1;
    early = mean_kept - kept;
    late = 1 - mean_kept;
  }

  double kept = 0;
  double early = 0;
  double late = 1;
};

}  // namespace

// Flow from one outlet to another feels the delay as a duct ζ/2 cells longer for each step of the interval. A
// Windkessel whose own resistance is ζ reflects nothing, and so feels no delay.
double link_impedance(const Opening& opening, const FlowCase& flow) {
  const bool is_only_outlet = !flow.datum.face && std::ranges::count_if(flow.openings, &Opening::takes_any_flow) == 1;
  if (is_only_outlet) return sound_speed;
  constexpr double longer_by = 0.004;
  const Units& units = flow.units;
  const double least = 2 * longer_by * flow.longest_side() / units.length / coupling_interval;
  const Windkessel& windkessel = opening.windkessel;
  const double resistance =
      windkessel.resistance + windkessel.distal_resistance * Discharge(windkessel, coupling_interval * units.time).late;
  const double matched =
      resistance * opening.section->surface_area() * units.area() / (units.density * units.velocity());
  return std::min(std::max(least, matched), sound_speed);
}

Circuit::Circuit(const FlowCase& flow, std::vector<double> impedances)
    : flow_(flow), openings_(flow.openings), impedances_(std::move(impedances)), branches_(openings_.size()) {
  drive_.pressures = drive_.outflows = std::vector<double>(openings_.size());
  double admittance = 0;
  for (std::size_t n = 0; n < openings_.size(); ++n) {
    if (!openings_[n].takes_any_flow()) continue;
    outlets_.push_back(n);
    admittance += 1 / impedances_[n];
    branches_[n] = {.pressure = openings_[n].start_pressure, .stored_pressure = openings_[n].windkessel.start_pressure};
    drive_.pressures[n] = openings_[n].start_pressure - datum_at(n);
  }
  if (flow.level_floats()) joint_impedance_ = 1 / admittance;
  drive_.given_inflow = given_inflow(0);
}

double Circuit::given_inflow(double time) {
  double sum = 0;
  for (Opening& opening : openings_) sum += opening.takes_any_flow() ? 0 : opening.drive({time});
  return sum;
}

double Circuit::correction(const Drive& drive, double time) {
  return -joint_impedance_ * (given_inflow(time) - drive.given_inflow);
}

Circuit::Equivalent Circuit::equivalent(std::size_t opening, double time) {
  if (openings_[opening].kind == OpeningKind::pressure) return {openings_[opening].drive({time}), 0};
  const Windkessel& windkessel = openings_[opening].windkessel;
  const Branch& branch = branches_[opening];
  const Discharge discharge(windkessel, time - time_);
  return {windkessel.distal_pressure + discharge.kept * (branch.stored_pressure - windkessel.distal_pressure) +
              windkessel.distal_resistance * discharge.early * branch.outflow,
          windkessel.resistance + windkessel.distal_resistance * discharge.late};
}

void Circuit::advance(std::size_t opening, double time, Equivalent load, double outflow) {
  Branch& branch = branches_[opening];
  const double pressure = load.source + load.resistance * outflow;
  if (time > time_) branch.pressure_rate = (pressure - branch.pressure) / (time - time_);
  branch.pressure = pressure;
  branch.stored_pressure = pressure - openings_[opening].windkessel.resistance * outflow;
  branch.outflow = outflow;
}

void Circuit::couple(double time, std::span<const Measured> measured, double face_inflow) {
  const double mean_correction = correction(drive_, (time_ + time) / 2);
  std::vector<double> waves(openings_.size());
  std::vector<Equivalent> loads(openings_.size());
  const auto outflow_at = [&](std::size_t n, double rise) {
    return (waves[n] + rise - (loads[n].source - datum_at(n))) / (impedances_[n] + loads[n].resistance);
  };
  drive_.given_inflow = given_inflow(time);
  double lacking_outflow = drive_.given_inflow + face_inflow;
  double conductance = 0;
  double sound = -joint_impedance_ * lacking_outflow;
  for (const std::size_t n : outlets_) {
    const double held = drive_.pressures[n] + branches_[n].backflow_pressure + mean_correction;
    waves[n] = held + impedances_[n] * (2 * measured[n].outflow - drive_.outflows[n]);
    loads[n] = equivalent(n, time);
    lacking_outflow -= outflow_at(n, 0);
    conductance += 1 / (impedances_[n] + loads[n].resistance);
    sound += joint_impedance_ / impedances_[n] * waves[n];
  }
  const double rise = flow_.level_floats() ? lacking_outflow / conductance : lbm::rise_of_level(flow_, time);
  for (const std::size_t n : outlets_) {
    const double outflow = outflow_at(n, rise);
    advance(n, time, loads[n], outflow);
    branches_[n].backflow_pressure = measured[n].backflow_pressure;
    drive_.outflows[n] = measured[n].outflow;
    const double returning = waves[n] - 2 * impedances_[n] * outflow - sound;
    drive_.pressures[n] = returning + impedances_[n] * measured[n].outflow - measured[n].backflow_pressure;
  }
  time_ = time;
}

double Circuit::rise_of_level(double time, std::span<const double> pressures) {
  double rise = 0;
  for (const std::size_t n : outlets_) {
    const double pressure = openings_[n].kind == OpeningKind::pressure
                                ? openings_[n].drive({time})
                                : branches_[n].pressure + branches_[n].pressure_rate * (time - time_);
    rise += joint_impedance_ / impedances_[n] * (pressure - datum_at(n) - pressures[n]);
  }
  return rise;
}

double Circuit::distance_from_steady() const {
  double gap = 0;
  double size = flow_.units.density * flow_.reference_velocity * flow_.reference_velocity;
  for (const std::size_t n : outlets_) {
    if (openings_[n].kind != OpeningKind::windkessel) continue;
    const Windkessel& windkessel = openings_[n].windkessel;
    const double settled = windkessel.distal_resistance * branches_[n].outflow;
    gap = std::max(gap, std::abs(branches_[n].stored_pressure - windkessel.distal_pressure - settled));
    size = std::max(size, std::abs(settled));
  }
  return gap / size;
}

Json Circuit::to_json() const {
  Json branches = Json::array();
  for (const auto& [pressure, rate, stored_pressure, outflow, backflow_pressure] : branches_)
    branches.push_back({pressure, rate, stored_pressure, outflow, backflow_pressure});
  return {{"time", time_}, {"drive", drive_}, {"branches", branches}};
}

void Circuit::restore(const Json& stored) {
  time_ = stored.at("time");
  drive_ = stored.at("drive");
  for (std::size_t n = 0; n < branches_.size(); ++n) {
    const Json& values = stored.at("branches").at(n);
    branches_[n] = {values.at(0), values.at(1), values.at(2), values.at(3), values.at(4)};
  }
}

void to_json(Json& json, const Circuit::Drive& drive) {
  json = {{"pressures", drive.pressures}, {"outflows", drive.outflows}, {"given_inflow", drive.given_inflow}};
}

void from_json(const Json& json, Circuit::Drive& drive) {
  json.at("pressures").get_to(drive.pressures);
  json.at("outflows").get_to(drive.outflows);
  json.at("given_inflow").get_to(drive.given_inflow);
}

}  // namespace tacit::lbm
