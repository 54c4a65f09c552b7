#pragma once

#include <filesystem>
#include <optional>

#include "run/case_plan.hpp"

namespace tacit {

struct RunOptions {
  std::filesystem::path output;
  std::optional<int> threads;  ///< For each rank; by default its share of the cores.
  bool force = false;
  bool trace = false;
  bool quiet = false;
};

/// Sets the solver up, steps it to the end and writes the run's folder.
void run_case(const CasePlan& plan, const RunOptions& options, const Communicator& world);

}  // namespace tacit
