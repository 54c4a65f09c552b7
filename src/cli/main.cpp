#include <fmt/format.h>

#include <cstdio>
#include <new>

#include "cli/command_line.hpp"
#include "cli/examples.hpp"
#include "cli/info.hpp"
#include "cli/solvers.hpp"
#include "core/errors.hpp"

namespace tacit {
namespace {

enum ExitStatus { finished = 0, failed = 1, bad_input = 2 };

std::string init(const Command& command) {
  if (command.example.empty()) return list_examples();
  const std::string path = copy_example(command.example, command.example_folder).string();
  return fmt::format("Wrote {0}. Run it with: tacit run {0}\n", path);
}

void carry_out(const Command& command, const Communicator& world) {
  using Kind = Command::Kind;
  if (command.kind == Kind::run)
    return run_case(plan_case(command.source, solvers(), world, world.size()), command.run, world);
  if (command.kind == Kind::check) {
    const CasePlan plan = plan_case(command.source, solvers(), world, command.ranks.value_or(world.size()));
    if (!world.is_root()) return;
    print_warnings(plan);
    return fmt::print("{}The case is ready to run.\n", plan.description());
  }
  world.agree_on_input([&] {
    if (!world.is_root()) return;
    if (command.kind == Kind::init) fmt::print("{}", init(command));
    if (command.kind == Kind::info) fmt::print("{}", describe_installation());
    if (command.kind == Kind::print) fmt::print("{}", command.text);
  });
}

ExitStatus end_together(const Communicator& world, const std::exception& error, ExitStatus status) {
  if (world.is_root()) std::fprintf(stderr, "error: %s\n", error.what());
  return status;
}

/// The other ranks know nothing of this error, and may be waiting for this one.
[[noreturn]] void end_alone(const Communicator& world, const char* message) {
  if (world.size() > 1) {
    std::fprintf(stderr, "error on rank %d: %s\n", world.rank(), message);
  } else {
    std::fprintf(stderr, "error: %s\n", message);
  }
  world.abort(failed);
}

}  // namespace
}  // namespace tacit

int main(int argc, char** argv) {
  using namespace tacit;
  const MpiSession session;
  const Communicator world = Communicator::world();
  try {
    carry_out(parse_command_line(argc, argv), world);
    return finished;
  } catch (const InputError& error) {
    return end_together(world, error, bad_input);
  } catch (const RunError& error) {
    return end_together(world, error, failed);
  } catch (const std::bad_alloc&) {
    end_alone(world, "out of memory; use a coarser grid or more machines (`tacit check` prints what a case needs)");
  } catch (const std::exception& error) {
    end_alone(world, error.what());
  }
}
