#include "solvers/lbm/plan.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "solvers/lbm/case/body_reader.hpp"
#include "solvers/lbm/case/facts.hpp"
#include "solvers/lbm/case/grid_sequences.hpp"
#include "solvers/lbm/case/mesh_store.hpp"
#include "solvers/lbm/case/motion_reader.hpp"
#include "solvers/lbm/case/opening_reader.hpp"
#include "solvers/lbm/case/scalar_reader.hpp"
#include "solvers/lbm/mesh/case_checks.hpp"
#include "solvers/lbm/mesh/partition.hpp"
#include "solvers/lbm/mesh/rank_estimates.hpp"
#include "solvers/lbm/results/fields.hpp"
#include "solvers/lbm/results/measurements.hpp"
#include "solvers/lbm/results/plots.hpp"
#include "solvers/lbm/results/scalar_plots.hpp"
#include "solvers/lbm/results/scalar_results.hpp"
#include "solvers/lbm/results/slices.hpp"
#include "solvers/lbm/results/voxels.hpp"
#include "solvers/lbm/step/force_state.hpp"
#include "solvers/lbm/step/initial_state.hpp"
#include "solvers/lbm/step/pressure_shift.hpp"
#include "solvers/lbm/step/scalar_start.hpp"
#include "solvers/lbm/step/step_change.hpp"
#include "solvers/lbm/step/stored_start.hpp"

namespace tacit::lbm {
namespace {

class FlowSolver final : public Solver {
 public:
  FlowSolver(FlowCase flow, FlowOutput output, std::shared_ptr<const Forest> forest, const Schedule& schedule,
             Hardware& hardware)
      : flow_(std::move(flow)),
        output_(std::move(output)),
        forest_(std::move(forest)),
        hardware_(hardware),
        hierarchy_(flow_, *forest_, hardware),
        coupling_(flow_, hierarchy_, hardware.ranks),
        measurements_(flow_, output_, schedule, hierarchy_, coupling_, hardware.ranks) {
    for (LocalLevel& local : hierarchy_.local_levels())
      arrays_.emplace_back(local, *forest_, hardware.ranks.rank(), hardware.pool);
    hardware.ranks.agree_on_input([&] { std::ranges::for_each(hierarchy_.local_levels(), write_force_profiles); });
    if (flow_.scalars) scalars_.emplace(transport_.emplace(*forest_, hierarchy_));
  }

  void start() override {
    for (LocalLevel& local : hierarchy_.local_levels()) {
      hardware_.ranks.agree_on_input([&] {
        write_initial_state(local.level, local.mesh.layout, *local.lattice, hardware_.pool);
        start_force(local);
      });
    }
    complete_start(std::nullopt);
  }

  void start_from(const std::filesystem::path& snapshot) override {
    hardware_.ranks.agree_on_input([&] {
      write_stored_state(snapshot, hierarchy_);
      std::ranges::for_each(hierarchy_.local_levels(), start_force);
    });
    complete_start(snapshot);
  }

  void resume(Index step, const Json& notes, bool same_physics) override {
    const double ratio = step_ratio(step, notes);
    coupling_.resume(notes, ratio);
    for (LocalLevel& local : hierarchy_.local_levels()) {
      if (ratio != 1) {
        change_step(local, step, ratio);
        rescale_force(local, step, ratio);
      }
      if (is_from_first_release(notes)) take_datum_off(local, step);
      local.lattice->save_links(local.steps_at(step));
    }
    if (const std::optional<std::string> warning = measurements_.resume(step, notes, same_physics, ratio))
      warn(*warning);
    if (scalars_) scalars_->resume(step, notes, same_physics && ratio == 1);
  }

  void record_step(Recorder& step) override { hierarchy_.record_step(step); }

  Index points() const override {
    Index cells = 0;
    for (const LocalLevel& local : hierarchy_.local_levels()) cells += local.fluid_cells;
    return cells;
  }

  double updates(Index step) const override {
    double count = 0;
    for (const LocalLevel& local : hierarchy_.local_levels())
      count += static_cast<double>(local.fluid_cells) * static_cast<double>(local.steps_at(step));
    return count;
  }

  Index next_observation(Index step) const override {
    Index next = measurements_.next_observation(step);
    for (const Slice& slice : output_.slices)
      next = std::min(next, cadence_of(slice, flow_.timetable).next_after(step));
    return transport_ ? std::min(next, transport_->next_stop(step)) : next;
  }

  bool queue_observation(Index step, bool has_row) override {
    const auto is_due = [&](const Slice& slice) { return cadence_of(slice, flow_.timetable).due(step); };
    if (transport_) transport_->follow(step);
    if (scalars_ && has_row) return false;
    return measurements_.queue_observation(step, has_row) && std::ranges::none_of(output_.slices, is_due);
  }

  bool observe(Index step) override {
    const bool is_steady = measurements_.observe(step);
    return (!scalars_ || scalars_->observe(step)) && is_steady;
  }
  std::vector<std::pair<std::string, double>> history_row(Index step) override {
    std::vector<std::pair<std::string, double>> row = measurements_.history_row(step);
    if (scalars_) scalars_->add_columns(step, row);
    return row;
  }
  std::vector<Table> closing_tables(Index step) override {
    std::vector<Table> tables = measurements_.lines(step);
    if (scalars_) scalars_->add_to_lines(step, tables);
    return tables;
  }
  void closing_surfaces(Index step, const SurfaceWriter& write) override {
    measurements_.write_surfaces(step, write,
                                 scalars_ && output_.has_surface_files ? scalars_->wall_heat(step) : std::nullopt);
  }
  Json results(Index step) override {
    Json all = measurements_.results(step);
    if (scalars_) scalars_->add_results(step, all);
    return all;
  }
  std::vector<Check> checks(Index step) override {
    std::vector<Check> all = measurements_.checks(step);
    if (scalars_) scalars_->add_checks(step, all);
    return all;
  }
  Json notes(Index step) override {
    Json all = measurements_.notes(step);
    coupling_.add_notes(all);
    if (scalars_) scalars_->add_notes(all);
    return all;
  }

  Snapshot fields(Index step) override {
    Snapshot snapshot =
        take_snapshot(arrays_, *forest_, step, measurements_.field_offsets(step), output_, hardware_.ranks);
    if (scalars_) scalars_->add_fields(arrays_, step, output_, snapshot);
    return snapshot;
  }

  std::vector<Snapshot> slices(Index step, bool is_last) override {
    const MoreFields more = [&](const LevelArrays& level) {
      return scalars_ ? scalars_->present_fields(level, step) : std::vector<GlobalArray>();
    };
    std::vector<Snapshot> due;
    for (const Slice& slice : output_.slices) {
      if (is_last || cadence_of(slice, flow_.timetable).due(step))
        due.push_back(take_slice(slice, arrays_, step, measurements_.field_offsets(step).pressure, more));
    }
    return due;
  }

  std::vector<GlobalArray> state(Index step) override {
    std::vector<GlobalArray> all;
    for (const LevelArrays& level : arrays_) {
      for (GlobalArray& array : level.state(step)) all.push_back(std::move(array));
    }
    coupling_.add_state(all);
    measurements_.add_state(arrays_, all);
    if (scalars_) scalars_->add_state(arrays_, all);
    return all;
  }

 private:
  void complete_start(const std::optional<std::filesystem::path>& snapshot) {
    if (transport_) start_scalars(*transport_, snapshot);
    for (LocalLevel& local : hierarchy_.local_levels()) local.lattice->save_links(0);
  }

  /// The time step over that of the checkpoint. One that does not state it had the same from the start.
  double step_ratio(Index step, const Json& notes) const {
    const Timetable& timetable = flow_.timetable;
    const double before =
        timetable.restarts_at(step) ? timetable.restart_time / static_cast<double>(step) : timetable.time_step;
    return timetable.time_step / notes.value("time_step", before);
  }

  FlowCase flow_;
  FlowOutput output_;
  std::shared_ptr<const Forest> forest_;
  Hardware& hardware_;
  Hierarchy hierarchy_;
  Coupling coupling_;
  Measurements measurements_;
  std::vector<LevelArrays> arrays_;
  std::optional<ScalarTransport> transport_;
  std::optional<ScalarResults> scalars_;
};

std::vector<StateKey> state_keys(const FlowCase& flow, const CaseFile& file) {
  const auto spell = [&](Point point) {
    return fmt::format("[{:.12g}, {:.12g}{}]", point.x, point.y,
                       flow.dimensions() == 3 ? fmt::format(", {:.12g}", point.z) : "");
  };
  const Units& units = flow.units;
  const Vec3<bool> periodic = flow.grid.periodic;
  std::vector<StateKey> keys{
      {file["domain"]["min"], spell(units.min)},
      {file["domain"]["max"], spell(units.max)},
      {file["domain"]["cell_size"], rounded(units.length)},
      {file["domain"]["periodic"],
       fmt::format("the periodic axes [{}{}{}]", periodic.x ? "x" : "", periodic.y ? "y" : "", periodic.z ? "z" : "")},
      {file["lattice"][file["lattice"]["stencil"] || !file["lattice"]["collision"] ? "stencil" : "collision"],
       fmt::format("D{}Q{}", flow.dimensions(), flow.q)},
      {file["reference"]["velocity"], rounded(flow.reference_velocity), true},
      {file["lattice"]["velocity"], rounded(flow.lattice_velocity), true},
      {file["fluid"]["density"], rounded(units.density)},
      {file["body"], counted(std::ssize(flow.bodies), "such table")},
      {file["opening"], counted(std::ssize(flow.openings), "such table")},
      {file["refine"], counted(std::ssize(flow.refinements), "such table")},
      {file["probe"], counted(std::ssize(flow.probes), "such table")}};
  for (const Body& body : flow.bodies) add_state_keys(body, units, keys);
  for (const Opening& opening : flow.openings) add_state_keys(opening, units, keys);
  for (const Refinement& refinement : flow.refinements) {
    const auto corner = [&](Point cells) { return spell(units.min + units.length * cells); };
    keys.push_back(
        {refinement.setting,
         refinement.body
             ? fmt::format("level {} within {} of {}{}", refinement.level, rounded(units.length * refinement.distance),
                           flow.bodies[*refinement.body].name, describe_sweep(flow.bodies[*refinement.body], units))
             : fmt::format("level {} from {} to {}", refinement.level, corner(refinement.box.min),
                           corner(refinement.box.max))});
  }
  for (const Probe& probe : flow.probes)
    keys.push_back({probe.setting, fmt::format("{} at {}", probe.name, spell(units.to_case(probe.at)))});
  add_scalar_state_keys(flow, file, keys);
  return keys;
}

std::vector<Choice> choices(const FlowCase& flow, const CaseFile& file) {
  const Collision collision = flow.relaxation.collision;
  std::vector<Choice> chosen;
  if (flow.scalars && !file["reference"]["velocity"])
    chosen.push_back({"reference.velocity", fmt::format("{}", flow.reference_velocity)});
  if (!file["lattice"]["velocity"]) chosen.push_back({"lattice.velocity", fmt::format("{}", flow.lattice_velocity)});
  if (!file["lattice"]["collision"])
    chosen.push_back({"lattice.collision", collision == Collision::cumulant ? R"("cumulant")" : R"("trt")"});
  return chosen;
}

std::vector<std::string> closing_files(const FlowCase& flow, const FlowOutput& output) {
  std::vector<std::string> paths;
  paths.reserve(flow.lines.size());
  for (const auto& line : flow.lines) paths.push_back(line.table());
  for (const Body& body : flow.bodies) {
    if (output.has_surface_files && body.is_fixed) paths.push_back(surface_file(body));
  }
  return paths;
}

std::vector<std::string> slice_names(const FlowOutput& output) {
  std::vector<std::string> names(output.slices.size());
  std::ranges::transform(output.slices, names.begin(), &Slice::name);
  return names;
}

/// The key to blame for a lack of memory.
Setting resolution_of(const FlowCase& flow, const CaseFile& file) {
  const auto deepest = std::max_element(flow.refinements.begin(), flow.refinements.end(),
                                        [](const Refinement& a, const Refinement& b) { return a.level < b.level; });
  return flow.refinements.empty() ? file["domain"]["cell_size"] : deepest->setting["level"];
}

SolverPlan plan(const CaseFile& file, const RunSettings& settings, int ranks) {
  const auto flow = std::make_shared<const FlowCase>(read_flow_case(file, settings));
  const FlowOutput output = read_flow_output(file, *flow);
  const auto forest = build_forest(*flow, file, ranks);
  const auto estimates = std::make_shared<RankEstimates>(flow, forest);
  const Schedule schedule(*flow, forest->tree());
  const SurfaceMemory surfaces = estimate_surface_memory(*flow, output, forest->tree());
  Timetable planned = flow->timetable;
  schedule.space_default_rows(planned);
  return {
      .timetable = planned,
      .facts = describe(*flow, *forest),
      .choices = choices(*flow, file),
      .state_keys = state_keys(*flow, file),
      .tables = closing_files(*flow, output),
      .snapshots = "flow",
      .slices = slice_names(output),
      .plots =
          [=] {
            Json list = list_plots(*flow, output);
            add_scalar_plots(*flow, output, list);
            return list;
          },
      .cost =
          [=](const Machine& machine) {
            RankCost cost = estimates->cost(machine.rank, machine.has_gpu);
            // A snapshot and the surfaces are written one after the other.
            const double for_snapshot = flow->timetable.fields_at_end ? snapshot_buffer_bytes(*forest, machine) : 0;
            const double for_surfaces = surfaces.spread / ranks + (machine.rank == 0 ? surfaces.on_root : 0);
            cost.memory.host += std::max(for_snapshot, for_surfaces);
            if (machine.rank == 0) cost.memory.host += FlowRecord::bytes(*flow);
            return cost;
          },
      .mesh_memory = mesh_memory(*flow),
      .resolution = resolution_of(*flow, file),
      .check_further = [=](std::vector<std::string>& warnings) { check_flow(*flow, forest->tree(), file, warnings); },
      .further_facts = [=] { return describe_meshes(*flow); },
      .voxels = [=] { return voxel_snapshot(*flow); },
      .grid_sequences = [=] { return grid_sequences(*flow, output, file); },
      .make_solver =
          [=](Hardware& hardware, const Timetable& timetable) {
            FlowCase timed = *flow;
            timed.timetable = timetable;
            timed.units.time_origin = timetable.time_at(0);
            return std::make_unique<FlowSolver>(std::move(timed), output, forest, schedule, hardware);
          }};
}

std::vector<StateKey> read_state_keys(const CaseFile& file, const RunSettings& settings) {
  return state_keys(read_flow_case(file, settings), file);
}

}  // namespace

SolverKind solver_kind() {
  std::vector<std::string> keys = case_keys();
  std::ranges::move(output_keys(), std::back_inserter(keys));
  std::ranges::move(scalar_keys(), std::back_inserter(keys));
  return {.name = "lbm",
          .keys = keys,
          .plan = plan,
          .state_keys = read_state_keys,
          .former_defaults =
              [](const Json& /*record*/, const CaseFile& /*file*/) {
                return std::vector<Choice>{{"lattice.velocity", "0.05"},
                                           {"lattice.collision", R"("trt")"},
                                           {"lattice.wall_model", R"("none")"}};
              },
          .share_inputs = share_geometry};
}

}  // namespace tacit::lbm
