#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/executor.hpp"
#include "run/case_plan.hpp"

namespace tacit {

/// How a run went, as one rank saw it.
struct RunRecord {
  Index steps = 0;
  bool converged = false;
  std::optional<std::string> failure;
  int threads = 1;
  double loop_seconds = 0;
  CommunicationTime communication;
};

/// Equal states give equal hashes, however they are spread over the ranks.
std::uint64_t hash_state(const std::vector<GlobalArray>& state, const Communicator& world);

/// The contents of summary.json. All ranks call it together.
Json summarise(const RunRecord& record, const CasePlan& plan, Solver& solver, const Communicator& world);

/// The same for people.
std::string closing_words(const Json& summary);

}  // namespace tacit
