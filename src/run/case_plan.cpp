#include "run/case_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "run/memory.hpp"

namespace tacit {
namespace {

const SolverKind& choose_solver(CaseFile& file, const std::vector<SolverKind>& solvers) {
  std::vector<std::string> names;
  names.reserve(solvers.size());
  for (const SolverKind& solver : solvers) names.push_back(solver.name);
  const SolverKind* chosen = file["solver"] ? &solvers[file["solver"].choose(names)] : nullptr;
  // Without a solver, any solver's keys pass, so that a misspelt "solver" is reported as such.
  std::vector<std::string> keys = common_keys();
  for (const SolverKind& solver : solvers) {
    if (chosen == nullptr || chosen == &solver) keys.insert(keys.end(), solver.keys.begin(), solver.keys.end());
  }
  file.allow_keys(keys);
  return solvers[file["solver"].choose(names)];
}

void check_memory(SolverPlan& plan, const Communicator& world, int planned_ranks) {
  double total = 0;
  double largest = 0;
  for (int rank = 0; rank < planned_ranks; ++rank) {
    const double bytes = plan.bytes_needed(rank) + program_bytes;
    total += bytes;
    largest = std::max(largest, bytes);
  }
  plan.facts.emplace_back(
      "memory",
      format_bytes(total) + (planned_ranks > 1 ? fmt::format(", at most {} on a rank", format_bytes(largest)) : ""));

  const bool runs_here = planned_ranks == world.size();
  const double needed = runs_here ? world.node().sum(plan.bytes_needed(world.rank())) : total;
  world.agree_on_input([&] {
    const double available = available_memory_bytes();
    if (needed <= available) return;
    const std::string problem = fmt::format(
        "needs {} of memory on a machine that has {} free; use a coarser grid, "
        "execution.precision = \"f32\", or more machines",
        format_bytes(needed), format_bytes(available));
    if (runs_here) plan.resolution.refuse(problem);
    plan.warnings.push_back(plan.resolution.remark(problem));
  });
}

}  // namespace

CasePlan plan_case(const CaseSource& source, const std::vector<SolverKind>& solvers, const Communicator& world,
                   int planned_ranks) {
  std::string text;
  world.agree_on_input([&] {
    if (world.is_root()) text = read_case_text(source.path);
  });
  CaseFile file(world.broadcast(text), source.path.string(), source.overrides);
  const SolverKind& kind = choose_solver(file, solvers);
  CasePlan plan{kind.name, file.text(), read_run_settings(file)};
  plan.solver = kind.plan(file, plan.settings, planned_ranks);
  file.refuse_unread_keys();
  check_memory(plan.solver, world, planned_ranks);
  plan.solver.check_further(plan.solver.warnings);
  return plan;
}

std::string CasePlan::description() const {
  std::string lines = settings.title.empty() ? "" : printable(settings.title, 200) + "\n";
  for (const auto& [heading, fact] : solver.facts) lines += fmt::format("  {:<10} {}\n", heading, fact);
  return lines;
}

void print_warnings(const CasePlan& plan) {
  for (const std::string& warning : plan.solver.warnings) fmt::print(stderr, "warning: {}\n", warning);
}

}  // namespace tacit
