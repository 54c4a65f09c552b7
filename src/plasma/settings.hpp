// The keys that both gyrokinetic solvers have, beyond those of every case.
#pragma once

#include <string>
#include <vector>

#include "comm/collective.hpp"
#include "run/hardware.hpp"
#include "run/run_settings.hpp"

namespace tacit::plasma {

/// With execution.split for these axes.
std::vector<std::string> shared_keys(const std::vector<std::string>& split_axes);

/// How a solver's step is to be run.
struct Execution {
  bool single_precision;
  EngineOptions engine;
  CollectiveLibrary collectives;
  bool gpu_aware_mpi;

  MessageMemory message_memory(const Hardware& hardware) const { return {hardware.gpu.get(), gpu_aware_mpi}; }
};

Execution read_execution(const CaseFile& file, const RunSettings& settings);

}  // namespace tacit::plasma
