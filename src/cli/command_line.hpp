#pragma once

#include <optional>
#include <string>

#include "cli/bench/collective_bench.hpp"
#include "cli/bench/machine_bench.hpp"
#include "cli/hand_over.hpp"
#include "run/run.hpp"
#include "solvers/flux_tube/case/gkv_import.hpp"

namespace tacit {

struct Command {
  enum class Kind { print, run, check, scan, converge, report, init, import, schema, bench, info, python };

  Kind kind = Kind::print;
  std::string text;  ///< To print: help, or the version.
  CaseSource source;
  RunOptions run;
  DeviceChoice device = DeviceChoice::automatic;
  std::optional<int> threads;
  std::optional<int> ranks;
  std::string voxel_file;
  std::vector<std::string> variations;
  std::string example;
  std::string folder;
  std::string namelist;
  flux_tube::GkvGrid gkv_grid;
  std::string benchmark;  ///< Empty for the machine.
  bench::MachineOptions machine;
  bench::CollectiveOptions collectives;
  PythonCall python;
};

/// Throws an InputError.
Command parse_command_line(int argc, const char* const* argv);

}  // namespace tacit
