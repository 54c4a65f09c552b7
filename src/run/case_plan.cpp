#include "run/case_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "comm/halo_exchange.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "run/memory.hpp"
#include "run/rank_facts.hpp"
#include "run/stored_choices.hpp"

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

bool same_values(const CaseNode& a, const CaseNode& b) {
  if (a.kind != CaseNode::Kind::table && a.kind != CaseNode::Kind::list) return a.spelling() == b.spelling();
  if (a.kind != b.kind || a.children.size() != b.children.size()) return false;
  for (std::size_t n = 0; n < a.children.size(); ++n) {
    const CaseNode* other = a.kind == CaseNode::Kind::list ? &b.children[n] : b.find(a.children[n].key);
    if (other == nullptr || !same_values(a.children[n], *other)) return false;
  }
  return true;
}

CaseNode physics_of(const std::string& text) {
  CaseNode root = read_toml(text, "case.toml", {}).root;
  std::erase_if(root.children, [](const CaseNode& table) {
    return table.key == "time" || table.key == "output" || table.key == "checkpoint" || table.key == "execution";
  });
  return root;
}

/// Ranks that are only planned may run elsewhere, so for them a lack of memory is a warning.
void check_memory(SolverPlan& plan, const Hardware& hardware, int planned_ranks) {
  const bool runs_here = planned_ranks == hardware.ranks.size();
  const MemoryNeed mine = plan.memory_needed(runs_here ? hardware.ranks.rank() : 0, hardware.gpu != nullptr);
  const double my_gpu = hardware.gpu ? hardware.gpu->info().identity : 0;
  const auto sharers = hardware.node.gather_all(std::vector{mine.host, mine.device, my_gpu});
  MemoryNeed shared;
  for (const std::vector<double>& theirs : sharers) {
    shared.host += theirs[0];
    if (theirs[2] == my_gpu) shared.device += theirs[1];
  }
  const auto require = [&](double needed, double available, const char* where, const char* more) {
    if (needed <= available) return;
    const std::string problem = fmt::format(
        "needs {} of memory ({:.0f} bytes) on a {} that has {} free ({:.0f} bytes); use a coarser grid, a lower "
        "execution.precision, or {}",
        format_bytes(needed), needed, where, format_bytes(available), available, more);
    if (runs_here) plan.resolution.refuse(problem);
    plan.warnings.push_back(plan.resolution.remark(problem));
  };
  hardware.ranks.agree_on_input([&] {
    if (hardware.gpu) require(shared.device, hardware.gpu->free_bytes(), "GPU", "more GPUs");
    require(shared.host, available_memory_bytes(), "machine", "more machines");
  });
}

/// The solver took them for given, so it has not listed them.
void carry_on(const std::vector<Choice>& kept, SolverPlan& plan) {
  if (kept.empty()) return;
  std::vector<std::string> assignments;
  assignments.reserve(kept.size());
  for (const Choice& choice : kept) assignments.push_back(printable(choice.key + " = " + choice.value));
  plan.facts.emplace_back("kept", fmt::format("{} from the stored run", fmt::join(assignments, " and ")));
  plan.choices.insert(plan.choices.end(), kept.begin(), kept.end());
}

}  // namespace

CasePlan plan_case(const CaseSource& source, const std::vector<SolverKind>& solvers, const Hardware& hardware,
                   int planned_ranks, const std::function<void(const CasePlan&)>& before_further_checks) {
  const Communicator& world = hardware.ranks;
  std::string text;
  world.agree_on_input([&] {
    if (world.is_root()) text = read_case_text(source.path);
  });
  CaseFile file(world.broadcast(text), source.path.string(), source.overrides);
  const SolverKind& kind = choose_solver(file, solvers);
  const std::vector<Choice> kept = source.resumed_run.empty()
                                       ? std::vector<Choice>{}
                                       : assume(stored_choices(source.resumed_run, kind, file, world), file);
  CasePlan plan{kind, file.text(), read_run_settings(file)};
  plan.folder = source.path.parent_path();
  // Each rank reads the tables that the case names, and may not see the same.
  world.agree_on_input([&] { plan.solver = kind.plan(file, plan.settings, planned_ranks); });
  file.refuse_unread_keys();
  carry_on(kept, plan.solver);
  plan.input_files = file.files_read();
  if (hardware.gpu && plan.settings.gpu_aware_mpi && !mpi_reads_device_memory(world)) {
    file["execution"]["gpu_aware_mpi"].refuse(
        "needs an MPI that takes pointers to GPU memory, and this one does not say so; remove the key");
  }
  check_memory(plan.solver, hardware, planned_ranks);
  describe_ranks(plan.solver, hardware, planned_ranks);
  if (before_further_checks) before_further_checks(plan);
  world.agree_on_input([&] {
    if (world.is_root() && plan.solver.check_further) plan.solver.check_further(plan.solver.warnings);
  });
  return plan;
}

std::string CasePlan::description() const {
  std::string lines = settings.title.empty() ? "" : printable(settings.title, 200) + "\n";
  for (const auto& [heading, fact] : solver.facts) lines += fmt::format("  {:<10} {}\n", heading, fact);
  return lines;
}

bool CasePlan::has_same_physics_as(const std::string& earlier_text) const {
  return same_values(physics_of(text), physics_of(earlier_text));
}

void CasePlan::require_same_state_as(const std::string& earlier_text, const Json& earlier_record,
                                     const std::string& earlier_name) const {
  constexpr const char* remedy = "change it back, or start afresh with --force or another --output";
  CaseFile earlier(earlier_text, earlier_name);
  earlier.set_folder(folder);
  earlier.forget("execution", "split");  // it is planned for one rank
  if (lower_case(earlier["solver"].text()) != kind.name)
    throw InputError(fmt::format("{}: the run had another solver; {}", earlier_name, remedy));
  assume(choices_in(earlier_record, kind, earlier), earlier);
  const RunSettings its_settings = read_run_settings(earlier);
  const std::vector<StateKey> theirs = kind.state_keys != nullptr ? kind.state_keys(earlier, its_settings)
                                                                  : kind.plan(earlier, its_settings, 1).state_keys;
  for (std::size_t n = 0; n < std::min(theirs.size(), solver.state_keys.size()); ++n) {
    if (solver.state_keys[n].value == theirs[n].value) continue;
    solver.state_keys[n].setting.refuse(
        fmt::format("differs from the run in {}, which had {}, and its state cannot bear that; {}", earlier_name,
                    printable(theirs[n].value, 200), remedy));
  }
}

void CasePlan::require_same_files_as(const FileHashes& earlier, const std::string& earlier_name) const {
  for (const auto& [name, hash] : input_files) {
    if (!earlier.contains(name) || earlier.at(name) == hash) continue;
    throw InputError(
        fmt::format("{}: the file has changed since the run in {}, and its state cannot bear that; put the earlier "
                    "file back, or start afresh with --force or another --output",
                    printable((folder / name).string(), 400), earlier_name));
  }
}

}  // namespace tacit
