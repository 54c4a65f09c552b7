#include "lbm/plan.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "forest/block_size.hpp"
#include "lbm/case_checks.hpp"
#include "lbm/flow_solver.hpp"
#include "lbm/links.hpp"
#include "lbm/plots.hpp"
#include "lbm/refinement.hpp"
#include "lbm/workload.hpp"
#include "run/memory.hpp"

namespace tacit::lbm {
namespace {

Deal deal_level(const Level& level, const CaseFile& file, int ranks) {
  const std::vector<Load> loads = estimate_loads(level, ranks);
  if (!level.flow.block_cells) return deal_sections(loads, level.grid, ranks);
  constexpr Index most_blocks = 1 << 22;
  Index blocks = 0;
  for (const Box& box : level.tree.own_boxes(level.number))
    blocks += Box{{}, blocks_per_axis(box.size(), *level.flow.block_cells)}.volume();
  if (blocks > most_blocks)
    file["domain"]["block_cells"].refuse(
        fmt::format("gives {} blocks, and the limit is {}; raise it", blocks, most_blocks));
  return deal_along_curve(loads, level.grid, *level.flow.block_cells, ranks);
}

std::shared_ptr<const Forest> plant_forest(const FlowCase& flow, const CaseFile& file, int ranks) {
  // Far more than the ranks can have, if their machines are at all like this one. What is less gets its exact check.
  Octree tree = grow_octree(flow, 8 * available_memory_bytes() * ranks);
  std::vector<Deal> deals;
  deals.reserve(tree.levels());
  for (int level = 0; level < tree.levels(); ++level)
    deals.push_back(deal_level(Level(flow, tree, level), file, ranks));
  return std::make_shared<Forest>(std::move(tree), std::move(deals));
}

MemoryNeed memory_needed(const FlowCase& flow, const Forest& forest, int rank, bool on_gpu) {
  double arrays = 0;
  double tables = 0;
  double cells = 0;
  for (int level = 0; level < forest.tree().levels(); ++level) {
    const Cost& cost = forest.cost(level, rank);
    const std::vector<Box> blocks = forest.blocks_of(level, rank);
    double volume = 0;
    for (const Box& block : blocks) volume += static_cast<double>(block.volume());
    arrays += cost.bytes;
    cells += cost.updates;
    for (const Box& block : blocks) {
      const Point size = to_point(block.size());
      const double rows = cost.updates / volume * size.y * size.z;
      // A row ends in a ghost cell and some padding, and has links at both ends for a third of the directions.
      const double ghosts =
          rows * (size.x < 64 ? 1 : 8) + rows * size.x * (1 / size.y + (flow.dimensions() - 2) / size.z);
      arrays += ghosts * bytes_per_cell(flow);
      tables += rows * flow.q * sizeof(CopyRun);
    }
  }
  if (!on_gpu) return {arrays + tables, 0};
  constexpr double scratch_and_graphs = 30e6;
  const double snapshot = flow.timetable.fields.steps > 0 ? 4 * cells * bytes_of(flow.number_type()) : 0;
  const double links = arrays - cells * bytes_per_cell(flow);
  return {links + tables + snapshot, arrays + links + tables + snapshot + scratch_and_graphs};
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
      {file["lattice"]["collision"], flow.relaxation.compressible() ? "cumulant" : "trt or srt"},
      {file["reference"]["velocity"], number(flow.reference_velocity)},
      {file["lattice"]["velocity"], number(flow.reference_velocity / units.velocity())},
      {file["fluid"]["density"], number(units.density)},
      {file["body"], counted(std::ssize(flow.bodies), "such table")},
      {file["refine"], counted(std::ssize(flow.refinements), "such table")},
      {file["probe"], counted(std::ssize(flow.probes), "such table")}};
  for (const Body& body : flow.bodies) {
    keys.push_back({body.setting["name"], body.name});
    keys.push_back({body.setting["shape"], lower_case(body.setting["shape"].text())});
    keys.push_back({body.setting["inside"], body.holds_fluid ? "true" : "false"});
    if (const auto* round = std::get_if<Round>(&body.shape)) {
      keys.push_back({body.setting["center"], spell(units.min + units.length * round->center)});
      keys.push_back({body.setting["radius"], number(units.length * round->radius)});
      keys.push_back({body.setting["axis"], spell(round->axis)});
    } else {
      keys.push_back({body.setting["min"], spell(units.min + units.length * bounds(body.shape).min)});
      keys.push_back({body.setting["max"], spell(units.min + units.length * bounds(body.shape).max)});
    }
  }
  for (const Refinement& refinement : flow.refinements) {
    const auto corner = [&](Point cells) { return spell(units.min + units.length * cells); };
    keys.push_back({refinement.setting,
                    refinement.body
                        ? fmt::format("level {} within {} of {}", refinement.level,
                                      number(units.length * refinement.distance), flow.bodies[*refinement.body].name)
                        : fmt::format("level {} from {} to {}", refinement.level, corner(refinement.box.min),
                                      corner(refinement.box.max))});
  }
  for (const Probe& probe : flow.probes)
    keys.push_back({probe.setting, fmt::format("{} at {}", probe.name, spell(units.to_case(probe.at)))});
  return keys;
}

std::string describe_blocks(const Forest& forest, int level) {
  double most_work = 0;
  double all_work = 0;
  int idle_ranks = 0;
  for (int rank = 0; rank < forest.rank_count(); ++rank) {
    const double work = forest.cost(level, rank).work;
    most_work = std::max(most_work, work);
    all_work += work;
    idle_ranks += work == 0 ? 1 : 0;
  }
  std::string text = fmt::format("{}, on {}", counted(std::ssize(forest.blocks(level).boxes()), "block"),
                                 counted(forest.rank_count(), "rank"));
  if (forest.rank_count() == 1 || all_work == 0) return text;
  text += fmt::format("; the busiest has {:.2f} times its share", most_work * forest.rank_count() / all_work);
  return idle_ranks == 0 ? text : fmt::format("{}, and {} none", text, idle_ranks);
}

std::string describe_lattice(const FlowCase& flow) {
  const Relaxation& rates = flow.relaxation;
  const char* collision = rates.compressible() ? "cumulant" : rates.collision == Collision::trt ? "TRT" : "SRT";
  return fmt::format("D{}Q{}, {}{}, f{}", flow.dimensions(), flow.q, collision,
                     rates.smagorinsky > 0 ? fmt::format(" with Smagorinsky {:.3g}", rates.smagorinsky) : "",
                     8 * flow.value_bytes());
}

std::vector<std::pair<std::string, std::string>> describe(const FlowCase& flow, const Forest& forest) {
  const Index3 size = flow.grid.size;
  std::vector<std::pair<std::string, std::string>> facts{
      {"lattice", describe_lattice(flow)},
      {"cells", fmt::format("{} x {}{} = {}, of size {:.6g}", size.x, size.y,
                            flow.dimensions() == 3 ? fmt::format(" x {}", size.z) : "", flow.grid.box().volume(),
                            flow.units.length)}};
  const Octree& tree = forest.tree();
  if (tree.levels() == 1) facts.emplace_back("blocks", describe_blocks(forest, 0));
  for (int level = 0; tree.levels() > 1 && level < tree.levels(); ++level) {
    Index cells = 0;
    for (const Box& box : tree.own_boxes(level)) cells += box.volume();
    facts.emplace_back(
        fmt::format("level {}", level),
        fmt::format("{} of size {:.6g}, tau {:.6g}, in {}", counted(cells, "cell"),
                    std::ldexp(flow.units.length, -level), 0.5 + std::ldexp(flow.relaxation.time - 0.5, level),
                    describe_blocks(forest, level)));
  }
  const Timetable& timetable = flow.timetable;
  const double speed = flow.reference_velocity / flow.units.velocity();
  facts.emplace_back("time", fmt::format("{} of dt = {:.6g}, to t = {:.6g}", counted(timetable.last_step, "step"),
                                         timetable.time_step, timetable.time_at(timetable.last_step)));
  facts.emplace_back("numbers",
                     fmt::format("Reynolds {:.5g}, cell Reynolds {:.3g}, Mach {:.3g}, relaxation time tau {:.6g}",
                                 flow.reference_velocity * flow.reference_length / flow.viscosity,
                                 flow.reference_velocity * flow.units.length / flow.viscosity, speed / sound_speed,
                                 flow.relaxation.time));
  return facts;
}

/// The key to blame for a lack of memory.
Setting resolution_of(const FlowCase& flow, const CaseFile& file) {
  const auto deepest = std::max_element(flow.refinements.begin(), flow.refinements.end(),
                                        [](const Refinement& a, const Refinement& b) { return a.level < b.level; });
  return flow.refinements.empty() ? file["domain"]["cell_size"] : deepest->setting["level"];
}

SolverPlan plan(const CaseFile& file, const RunSettings& settings, int ranks) {
  const auto flow = std::make_shared<const FlowCase>(read_flow_case(file, settings));
  const auto forest = plant_forest(*flow, file, ranks);
  return {.timetable = flow->timetable,
          .facts = describe(*flow, *forest),
          .state_keys = state_keys(*flow, file),
          .plots = [=] { return list_plots(*flow); },
          .memory_needed = [=](int rank, bool on_gpu) { return memory_needed(*flow, *forest, rank, on_gpu); },
          .resolution = resolution_of(*flow, file),
          .check_further = [=](std::vector<std::string>& warnings) { check_flow(*flow, file, warnings); },
          .make_solver =
              [=](Hardware& hardware, const Timetable& timetable) {
                FlowCase timed = *flow;
                timed.timetable = timetable;
                return make_flow_solver(std::move(timed), forest, hardware);
              }};
}

}  // namespace

SolverKind solver_kind() { return {"lbm", case_keys(), plan}; }

}  // namespace tacit::lbm
