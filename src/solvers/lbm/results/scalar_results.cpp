#include "solvers/lbm/results/scalar_results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "solvers/lbm/case/buoyancy.hpp"
#include "solvers/lbm/case/domain_reader.hpp"
#include "solvers/lbm/results/flow_monitor.hpp"
#include "solvers/lbm/results/schedule.hpp"
#include "solvers/lbm/step/binned_sums.hpp"

namespace tacit::lbm {
namespace {

constexpr double steady_imbalance = 1e-3;

double share_of(double part, double whole) { return whole > 0 ? std::abs(part) / whole : 0; }

std::vector<Point> places_of_probes(const FlowCase& flow) {
  std::vector<Point> places(flow.probes.size());
  std::ranges::transform(flow.probes, places.begin(), &Probe::at);
  return places;
}

/// Whether anything enters or leaves.
bool is_exchanged(const Scalar& scalar, const FlowCase& flow) {
  for (int number = 0; number < std::ssize(scalar.boundaries); ++number) {
    if (scalar.boundaries[number].value || scalar.boundaries[number].flux || passes_fluid(flow, number)) return true;
  }
  return std::ranges::any_of(scalar.conductors, [](const auto& body) { return body && body->source != 0; });
}

/// The drop across the first cell, over the whole drop, is Δx/δ. The wall law takes over where it models a wall.
std::optional<double> cells_across_scalar_layer(const CarriedScalar& carried, std::span<const LinkCurrent> currents,
                                                const ScalarState& state, const FlowCase& flow,
                                                const Communicator& ranks) {
  const double diffusivity = carried.tables().diffusivity();
  if (diffusivity == 0 || !may_move(flow)) return std::nullopt;
  const std::vector<double> sums = binned_sums(2, ranks, [&](auto add) {
    for (auto current = currents.begin(); const LinkSite& site : carried.tables().sites) {
      const double conducted = std::abs((current++)->conducted);
      if (!site.is_resolved_wall || conducted == 0) continue;
      add(0, site.true_area);
      add(1, std::ldexp(conducted / diffusivity, -site.cell.level));
    }
  });
  if (sums[1] == 0) return std::nullopt;
  const double first_drop = sums[1] / sums[0];
  return (state.highest - state.lowest) / first_drop + 0.5;
}

}  // namespace

ScalarResults::ScalarResults(ScalarTransport& transport)
    : transport_(transport), probes_(places_of_probes(flow_), transport.cells()) {
  for (CarriedScalar& carried : transport.scalars()) watched_.push_back({{carried, transport.cells()}});
}

bool ScalarResults::observe(Index step) {
  if (!FlowMonitor::check_due(step)) return false;
  if (step != resumed_step_) {
    // At the start, the fluid has yet to reach the speeds that the case prescribes.
    const double top_speed = std::ldexp(flow_.scales.top_speed / flow_.units.velocity(), flow_.finest_level());
    const double unreached = step == 0 && may_move(flow_) ? advective_stiffness * top_speed : 0;
    double stiffness = 0;
    for (Watched& scalar : watched_) {
      stiffness = std::max(stiffness, scalar.monitor.check(step));
      add_sample(scalar, step, scalar.record);
    }
    transport_.choose_pace(stiffness + unreached);
  }
  return flow_.steady_distance && std::ranges::all_of(watched_, [&](Watched& scalar) {
           const ScalarState& now = state(scalar, step);
           return scalar.monitor.distance_from_steady() <= *flow_.steady_distance &&
                  share_of(now.gain, now.turnover) <= steady_imbalance / 2;
         });
}

const ScalarState& ScalarResults::state(Watched& scalar, Index step) {
  transport_.preview(step);
  return scalar.monitor.state(step);
}

std::vector<ScalarResults::Entry> ScalarResults::entries(Watched& scalar, Index step) {
  const ScalarState& now = state(scalar, step);
  const Scalar& which = scalar.monitor.carried().scalar();
  std::vector<Entry> all{{"scalars", which.name, "total", now.total, false},
                         {"scalars", which.name, "average", now.average},
                         {"scalars", which.name, "min", now.lowest, false},
                         {"scalars", which.name, "max", now.highest, false}};
  const auto add_boundary = [&](const char* group, const std::string& owner, int number) {
    all.push_back({group, owner, which.amount() + "_flow", now.boundaries[number].flow});
    if (passes_fluid(flow_, number))
      all.push_back({group, owner, which.name, now.boundaries[number].bulk.value_or(now.average)});
  };
  for (int face = 0; face < 2 * flow_.dimensions(); ++face) {
    if (!flow_.grid.periodic[face / 2]) add_boundary("faces", face_names[face], face);
  }
  for (int n = 0; n < std::ssize(flow_.openings); ++n)
    add_boundary("openings", flow_.openings[n].name, boundary_of_opening(n));
  for (int n = 0; n < std::ssize(flow_.bodies); ++n) {
    add_boundary("bodies", flow_.bodies[n].name, boundary_of_body(flow_, n));
    if (!which.conducts(n)) continue;
    all.push_back({"bodies", flow_.bodies[n].name, "temperature", now.bodies[n].average});
    all.push_back({"bodies", flow_.bodies[n].name, "max_temperature", now.bodies[n].highest, false});
  }
  for (auto probe = flow_.probes.begin(); const double value : probes_.values(scalar.monitor.carried(), now, step))
    all.push_back({"probes", (probe++)->name, which.name, value});
  return all;
}

void ScalarResults::add_sample(Watched& scalar, Index step, SampleRecord& record) {
  if (step < flow_.timetable.first_averaged_step) return;
  const ScalarState& now = state(scalar, step);
  SampleRecord::Values values{now.gain, now.turnover, now.returned};
  for (const Entry& entry : entries(scalar, step)) values.push_back(entry.value);
  record.add(static_cast<double>(step), std::move(values));
}

SampleRecord ScalarResults::record_until(Watched& scalar, Index step) {
  SampleRecord record = scalar.record;
  add_sample(scalar, step, record);
  return record;
}

void ScalarResults::add_columns(Index step, std::vector<std::pair<std::string, double>>& row) {
  for (Watched& scalar : watched_) {
    for (const Entry& entry : entries(scalar, step)) {
      const bool is_grouped = entry.group != "bodies" && entry.group != "probes";
      row.emplace_back((is_grouped ? entry.group + "." : "") + entry.owner + "." + entry.name, entry.value);
    }
  }
}

void ScalarResults::add_to_lines(Index step, std::vector<Table>& tables) {
  for (auto table = tables.begin(); const Line& line : flow_.lines) {
    const ScalarProbes along(line.places(), transport_.cells());
    for (Watched& scalar : watched_) {
      const CarriedScalar& carried = scalar.monitor.carried();
      table->columns.push_back(carried.scalar().name);
      for (auto row = table->rows.begin(); const double value : along.values(carried, state(scalar, step), step))
        (row++)->push_back(value);
    }
    ++table;
  }
}

void ScalarResults::add_results(Index step, Json& results) {
  for (Watched& scalar : watched_) {
    const SampleRecord record = record_until(scalar, step);
    for (std::size_t n = first_entry; const Entry& entry : entries(scalar, step)) {
      Json& owner = results[entry.group][entry.owner];
      if (entry.group == "faces" && !owner.contains("flow_rate")) owner["flow_rate"] = 0.0;
      owner[entry.name] = entry.value;
      if (entry.has_mean) owner["mean_" + entry.name] = record.window() ? Json(*record.mean(n)) : Json();
      ++n;
    }
    results["scalars_window"] = window_to_json(in_time(record.window(), flow_.timetable));
  }
}

void ScalarResults::add_checks(Index step, std::vector<Check>& checks) {
  for (Watched& scalar : watched_) {
    CarriedScalar& carried = scalar.monitor.carried();
    const Scalar& which = carried.scalar();
    const SampleRecord record = flow_.steady_distance ? SampleRecord(0, 1) : record_until(scalar, step);
    const ScalarState& now = state(scalar, step);
    const double passing = record.window() ? *record.mean(turnover) : now.turnover;
    if (flow_.steady_distance) {
      checks.push_back(
          Check::at_most(which.name + "_from_steady", scalar.monitor.distance_from_steady(), *flow_.steady_distance,
                         "The run ended before it met time.steady. Raise time.end or time.steps and resume."));
    }
    if (!is_exchanged(which, flow_)) continue;
    checks.push_back(Check::at_most(
        which.amount() + "_balance", share_of(record.window() ? *record.mean(gain) : now.gain, passing),
        flow_.steady_distance ? steady_imbalance : 0.02,
        fmt::format("What flows in does not all flow out, so the {} has not settled. Raise time.end and resume{}.",
                    which.name,
                    flow_.steady_distance || !which.is_temperature || flow_.has_moving_bodies()
                        ? ""
                        : ", or set time.steady, with which solids settle at once")));
    checks.push_back(Check::at_most(
        which.amount() + "_returned", share_of(record.window() ? *record.mean(returned) : now.returned, passing), 0.05,
        "The lattice's velocity has too much divergence for so coarse a grid; lower domain.cell_size."));
    const Communicator& ranks = transport_.cells().hierarchy.subdomain().world();
    if (const std::optional<double> cells =
            cells_across_scalar_layer(carried, carried.currents(step), now, flow_, ranks)) {
      checks.push_back(Check::at_least("cells_across_" + which.name + "_layer", *cells, 2,
                                       "Make the cells finer at the walls, with domain.cell_size or [[refine]]."));
    }
  }
}

std::vector<GlobalArray> ScalarResults::present_fields(const LevelArrays& level, Index step) {
  std::vector<GlobalArray> arrays;
  arrays.reserve(watched_.size());
  for (Watched& scalar : watched_)
    arrays.push_back(
        scalar_field(scalar.monitor.carried(), transport_.cells(), level, state(scalar, step), step, false));
  return arrays;
}

void ScalarResults::add_fields(std::span<const LevelArrays> levels, Index step, const FlowOutput& output,
                               Snapshot& snapshot) {
  snapshot.outlasts_steps = false;
  for (std::size_t n = 0; n < levels.size(); ++n) {
    std::vector<GlobalArray>& arrays = levels.size() == 1 ? snapshot.arrays : snapshot.levels[n];
    std::ranges::copy_if(present_fields(levels[n], step), std::back_inserter(arrays),
                         [&](const GlobalArray& array) { return output.writes(array.name); });
    for (Watched& scalar : watched_) {
      if (scalar.monitor.mean_samples() == 0) continue;
      arrays.push_back(
          scalar_field(scalar.monitor.carried(), transport_.cells(), levels[n], state(scalar, step), step, true));
    }
  }
}

std::optional<WallHeat> ScalarResults::wall_heat(Index step) {
  if (temperature_of(flow_) == nullptr) return std::nullopt;
  transport_.preview(step);
  return WallHeat(transport_.scalars().front(), flow_, step, transport_.cells().hierarchy.subdomain().world());
}

void ScalarResults::add_state(std::span<const LevelArrays> levels, std::vector<GlobalArray>& arrays) {
  transport_.restore();
  for (const LevelArrays& level : levels) {
    for (const CarriedScalar& carried : transport_.scalars())
      add_scalar_state(carried, transport_.cells(), level, arrays);
  }
}

void ScalarResults::add_notes(Json& notes) const {
  notes["scalar_pace"] = {transport_.pace.interval, transport_.pace.steps};
  for (const Watched& scalar : watched_) {
    Json& own = notes["scalars"][scalar.monitor.carried().scalar().name] = scalar.monitor.notes();
    own["samples"] = scalar.record.to_json();
  }
}

void ScalarResults::resume(Index step, const Json& notes, bool same_physics) {
  resumed_step_ = step;
  transport_.pace = {notes.at("scalar_pace").at(0), notes.at("scalar_pace").at(1)};
  transport_.begin(step);
  transport_.cells().read_flow(step);
  double stiffness = 0;
  for (Watched& scalar : watched_) {
    const Json& own = notes.at("scalars").at(scalar.monitor.carried().scalar().name);
    scalar.monitor.resume(own, same_physics);
    if (same_physics) {
      scalar.record.restore(own.at("samples"));
      scalar.record.start_at(static_cast<double>(flow_.timetable.first_averaged_step));
    } else {
      stiffness = std::max(stiffness, scalar.monitor.carried().add_up({}, step).stiffness);
    }
  }
  const auto needed = std::llround(std::ceil(stiffness * static_cast<double>(transport_.pace.interval)));
  transport_.pace.steps = std::max<Index>(transport_.pace.steps, needed);
}

}  // namespace tacit::lbm
