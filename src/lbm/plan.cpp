#include "lbm/plan.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "forest/block_size.hpp"
#include "lbm/body_reader.hpp"
#include "lbm/case_checks.hpp"
#include "lbm/flow_solver.hpp"
#include "lbm/links.hpp"
#include "lbm/plots.hpp"
#include "lbm/voxels.hpp"

namespace tacit::lbm {
namespace {

std::shared_ptr<const Forest> plant_forest(const FlowCase& flow, const CaseFile& file, int ranks) {
  constexpr Index most_blocks = 1 << 22;
  const Index3 block_cells = flow.block_cells ? *flow.block_cells : choose_block_cells(flow.grid, ranks);
  const Index blocks = Box{{}, blocks_per_axis(flow.grid.size, block_cells)}.volume();
  if (blocks > most_blocks)
    file["domain"]["block_cells"].refuse(
        fmt::format("gives {} blocks, and the limit is {}; raise it", blocks, most_blocks));
  return std::make_shared<Forest>(flow.grid, block_cells, ranks);
}

MemoryNeed memory_needed(const FlowCase& flow, const Forest& forest, int rank, bool on_gpu) {
  const Layout layout(forest.boxes_of(rank), flow.q, flow.value_bytes());
  const auto one_array = static_cast<double>(layout.direction_stride() * bytes_of(flow.number_type()));
  const double arrays = static_cast<double>(layout.value_count() * flow.value_bytes()) +
                        (flow.steady_change ? flow.dimensions() * one_array : 0);
  // A row has links at both ends, for about a third of the directions at each, in a list with room to grow.
  constexpr double graph_bytes_per_block = 4e3;
  const double tables = static_cast<double>(layout.row_count() * flow.q * sizeof(CopyRun)) +
                        static_cast<double>(layout.blocks().size()) * graph_bytes_per_block;
  if (!on_gpu) return {arrays + tables, 0};
  constexpr double scratch_and_graphs = 30e6;
  const double snapshot = flow.timetable.fields.steps > 0 ? 4 * one_array : 0;
  return {tables + snapshot, arrays + tables + snapshot + scratch_and_graphs};
}

std::vector<StateKey> state_keys(const FlowCase& flow, const CaseFile& file) {
  const auto spell = [&](Point point) {
    return fmt::format("[{:.12g}, {:.12g}{}]", point.x, point.y,
                       flow.dimensions() == 3 ? fmt::format(", {:.12g}", point.z) : "");
  };
  const auto number = [&](double value) { return fmt::format("{:.12g}", value); };
  const Units& units = flow.units;
  const Vec3<bool> periodic = flow.grid.periodic;
  std::vector<StateKey> keys{
      {file["domain"]["min"], spell(units.min)},
      {file["domain"]["max"], spell(units.max)},
      {file["domain"]["cell_size"], number(units.length)},
      {file["domain"]["periodic"],
       fmt::format("the periodic axes [{}{}{}]", periodic.x ? "x" : "", periodic.y ? "y" : "", periodic.z ? "z" : "")},
      {file["lattice"]["stencil"], fmt::format("D{}Q{}", flow.dimensions(), flow.q)},
      {file["reference"]["velocity"], number(flow.reference_velocity)},
      {file["lattice"]["velocity"], number(flow.reference_velocity / units.velocity())},
      {file["fluid"]["density"], number(units.density)},
      {file["body"], counted(std::ssize(flow.bodies), "such table")},
      {file["probe"], counted(std::ssize(flow.probes), "such table")}};
  for (const Body& body : flow.bodies) add_state_keys(body, units, keys);
  for (const Probe& probe : flow.probes)
    keys.push_back({probe.setting, fmt::format("{} at {}", probe.name, spell(units.to_case(probe.at)))});
  return keys;
}

std::string describe_blocks(const Forest& forest, const std::string& block_size) {
  Index most_cells = 0;
  int idle_ranks = 0;
  for (int rank = 0; rank < forest.rank_count(); ++rank) {
    Index cells = 0;
    for (const Box& block : forest.boxes_of(rank)) cells += block.volume();
    most_cells = std::max(most_cells, cells);
    idle_ranks += cells == 0 ? 1 : 0;
  }
  std::string text =
      fmt::format("{} of {} cells, on {}", forest.block_count(), block_size, counted(forest.rank_count(), "rank"));
  const double load =
      static_cast<double>(most_cells) * forest.rank_count() / static_cast<double>(forest.grid().box().volume());
  if (forest.rank_count() > 1) text += fmt::format("; the busiest has {:.2f} times its share", load);
  return idle_ranks == 0 ? text : fmt::format("{}, and {} none", text, idle_ranks);
}

std::vector<std::pair<std::string, std::string>> describe(const FlowCase& flow, const Forest& forest) {
  const auto extent = [&](Index3 size) {
    return fmt::format("{} x {}{}", size.x, size.y, flow.dimensions() == 3 ? fmt::format(" x {}", size.z) : "");
  };
  const Timetable& timetable = flow.timetable;
  const double speed = flow.reference_velocity / flow.units.velocity();
  return {{"lattice", fmt::format("D{}Q{}, {}, f{}", flow.dimensions(), flow.q,
                                  flow.two_relaxation_times ? "TRT" : "SRT", 8 * flow.value_bytes())},
          {"cells",
           fmt::format("{} = {}, of size {:.6g}", extent(flow.grid.size), flow.grid.box().volume(), flow.units.length)},
          {"blocks", describe_blocks(forest, extent(forest.block_cells()))},
          {"time", fmt::format("{} of dt = {:.6g}, to t = {:.6g}", counted(timetable.last_step, "step"),
                               timetable.time_step, timetable.time_at(timetable.last_step))},
          {"numbers", fmt::format("Reynolds {:.5g}, cell Reynolds {:.3g}, Mach {:.3g}, relaxation time tau {:.6g}",
                                  flow.reference_velocity * flow.reference_length / flow.viscosity,
                                  flow.reference_velocity * flow.units.length / flow.viscosity, speed / sound_speed,
                                  1 / flow.relaxation.even)}};
}

SolverPlan plan(const CaseFile& file, const RunSettings& settings, int ranks) {
  const auto flow = std::make_shared<const FlowCase>(read_flow_case(file, settings));
  const auto forest = plant_forest(*flow, file, ranks);
  return {.timetable = flow->timetable,
          .facts = describe(*flow, *forest),
          .state_keys = state_keys(*flow, file),
          .plots = [=] { return list_plots(*flow); },
          .memory_needed = [=](int rank, bool on_gpu) { return memory_needed(*flow, *forest, rank, on_gpu); },
          .resolution = file["domain"]["cell_size"],
          .check_further = [=](std::vector<std::string>& warnings) { check_flow(*flow, file, warnings); },
          .further_facts = [=] { return describe_meshes(*flow); },
          .voxels = [=] { return voxel_snapshot(*flow); },
          .make_solver =
              [=](Hardware& hardware, const Timetable& timetable) {
                FlowCase timed = *flow;
                timed.timetable = timetable;
                return make_flow_solver(std::move(timed), *forest, hardware);
              }};
}

}  // namespace

SolverKind solver_kind() { return {"lbm", case_keys(), plan}; }

}  // namespace tacit::lbm
