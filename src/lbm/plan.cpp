#include "lbm/plan.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "forest/block_size.hpp"
#include "lbm/case_checks.hpp"
#include "lbm/flow_solver.hpp"
#include "lbm/links.hpp"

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

double bytes_needed(const FlowCase& flow, const Forest& forest, int rank) {
  const Layout layout(forest.boxes_of(rank), flow.q, flow.value_bytes());
  double cells = 0;
  for (const Box& block : layout.blocks()) cells += static_cast<double>(block.volume());
  const double values =
      static_cast<double>(layout.value_count()) + (flow.steady_change ? flow.dimensions() * cells : 0);
  // A row has links at both ends, for about a third of the directions at each, in a list with room to grow.
  const auto bytes_per_row = static_cast<double>(flow.q * sizeof(CopyRun));
  constexpr double graph_bytes_per_block = 4e3;
  return values * static_cast<double>(flow.value_bytes()) + static_cast<double>(layout.row_count()) * bytes_per_row +
         static_cast<double>(layout.blocks().size()) * graph_bytes_per_block;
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
          .bytes_needed = [=](int rank) { return bytes_needed(*flow, *forest, rank); },
          .resolution = file["domain"]["cell_size"],
          .check_further = [=](std::vector<std::string>& warnings) { check_flow(*flow, file, warnings); },
          .make_solver = [=](const Communicator& world,
                             ThreadPool& pool) { return make_flow_solver(*flow, *forest, world, pool); }};
}

}  // namespace

SolverKind solver_kind() { return {"lbm", case_keys(), plan}; }

}  // namespace tacit::lbm
