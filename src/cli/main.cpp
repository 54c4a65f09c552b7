#include <fmt/format.h>

#include <cstdio>
#include <new>

#include "cli/bench_cases.hpp"
#include "cli/check.hpp"
#include "cli/command_line.hpp"
#include "cli/examples.hpp"
#include "cli/info.hpp"
#include "cli/schema.hpp"
#include "cli/solvers.hpp"
#include "core/errors.hpp"
#include "report/report.hpp"
#include "run/converge.hpp"
#include "run/interruptions.hpp"
#include "run/scan.hpp"

namespace tacit {
namespace {

enum ExitStatus { finished = 0, failed = 1, bad_input = 2, stopped = 3 };

std::string init(const Command& command) {
  if (command.example.empty()) return list_examples();
  const std::string path = copy_example(command.example, command.folder).string();
  return fmt::format("Wrote {0}. Run it with: tacit run {0}\n", path);
}

/// The results are safe by now, so a report that cannot be made does not fail the run.
void try_report(const std::filesystem::path& folder) {
  try {
    write_report(folder);
  } catch (const std::exception& error) {
    fmt::print(stderr, "warning: there is no report: {}\n", error.what());
  }
}

ExitStatus compute(const Command& command, const Communicator& world) {
  using Kind = Command::Kind;
  if (command.kind != Kind::check) catch_stop_signals();
  Hardware hardware(world, command.device, command.threads);
  RunOptions options = command.run;
  options.write_report = try_report;
  const auto status = [](RunEnd end) { return end == RunEnd::stopped ? stopped : finished; };
  if (command.kind == Kind::scan)
    return status(scan_case(command.source, command.variations, solvers(), options, hardware));
  if (command.kind == Kind::converge) return status(converge_case(command.source, solvers(), options, hardware));
  if (command.kind == Kind::run) {
    CaseSource source = command.source;
    if (options.resume) source.resumed_run = options.output;
    return status(run_case(plan_case(source, solvers(), hardware, world.size()), options, hardware));
  }
  check_case(command, hardware);
  return finished;
}

ExitStatus run_benchmarks(const Command& command, const Communicator& world) {
  if (command.benchmark == "collectives") {
    bench::bench_collectives(command.collectives, world);
  } else {
    Hardware hardware(world, command.device, command.threads);
    bench::bench_machine(command.machine, solver_benches(), hardware);
  }
  return finished;
}

ExitStatus call_python(const PythonCall& call, const Communicator& world) {
  int status = finished;
  world.agree_on_input([&] {
    if (world.is_root()) status = hand_over(call);
  });
  return status == finished || status == bad_input ? static_cast<ExitStatus>(status) : failed;
}

ExitStatus carry_out(const Command& command, const Communicator& world) {
  using Kind = Command::Kind;
  if (command.kind == Kind::run || command.kind == Kind::check || command.kind == Kind::scan ||
      command.kind == Kind::converge)
    return compute(command, world);
  if (command.kind == Kind::bench) return run_benchmarks(command, world);
  if (command.kind == Kind::python) return call_python(command.python, world);
  world.agree_on_input([&] {
    if (!world.is_root()) return;
    if (command.kind == Kind::report) fmt::print("Wrote {}\n", write_report(command.folder).string());
    if (command.kind == Kind::init) fmt::print("{}", init(command));
    if (command.kind == Kind::import) fmt::print("{}", flux_tube::import_gkv(command.namelist, command.gkv_grid));
    if (command.kind == Kind::schema) fmt::print("{}", case_schema());
    if (command.kind == Kind::info) fmt::print("{}", describe_installation());
    if (command.kind == Kind::print) fmt::print("{}", command.text);
  });
  return finished;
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
    const ExitStatus status = carry_out(parse_command_line(argc, argv), world);
    if (status == finished && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0))
      end_alone(world, "cannot write to standard output; check the free space where it goes");
    return status;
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
