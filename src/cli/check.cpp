#include "cli/check.hpp"

#include <fmt/format.h>

#include "cli/solvers.hpp"
#include "core/errors.hpp"

namespace tacit {
namespace {

void write_voxels(const CasePlan& plan, const std::filesystem::path& path, const Communicator& alone) {
  if (!plan.solver.voxels)
    throw InputError(fmt::format("--voxels: the solver \"{}\" has no bodies; leave the option out", plan.kind.name));
  // Also keeps a slip of the hand from replacing the case or its mesh.
  if (path.extension() != ".hdf")
    throw InputError(fmt::format("--voxels {}: ParaView knows the file by its ending; add .hdf", path.string()));
  try {
    write_snapshot(path, plan.solver.voxels(), {0, 0, plan.settings.title, plan.identity.text}, alone.handle());
  } catch (const std::runtime_error&) {
    throw InputError(fmt::format(
        "--voxels {}: cannot write; check that the folder exists, may be written to and has space", path.string()));
  }
  fmt::print("Wrote {}\n", path.string());
}

}  // namespace

void check_case(const Command& command, const Hardware& hardware) {
  const Communicator& world = hardware.ranks;
  // The picture comes before the checks of the geometry, since it is most wanted when they fail.
  const auto write_picture = [&](const CasePlan& plan) {
    if (command.voxel_file.empty()) return;
    const Communicator alone = world.split(world.rank());
    world.agree_on_input([&] {
      if (world.is_root()) write_voxels(plan, command.voxel_file, alone);
    });
  };
  CasePlan plan = plan_case(command.source, solvers(), hardware, command.ranks.value_or(world.size()), write_picture);
  if (!world.is_root()) return;
  if (plan.solver.further_facts) {
    for (const auto& fact : plan.solver.further_facts()) plan.solver.facts.push_back(fact);
  }
  Warnings(true).add_all(plan.solver.warnings);
  fmt::print("{}The case is ready to run.\n", plan.description());
}

}  // namespace tacit
