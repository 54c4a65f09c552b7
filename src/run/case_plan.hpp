#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run/case_identity.hpp"
#include "run/solver.hpp"

namespace tacit {

struct CaseSource {
  std::filesystem::path path;
  std::vector<std::string> overrides;  ///< Each KEY=VALUE.
  std::filesystem::path resumed_run;   ///< The folder whose choices are kept, if any.
};

/// A mesh or a table that a case names.
struct InputFile {
  std::filesystem::path path;
  std::uint64_t hash;  ///< Of its contents.
  std::filesystem::file_time_type modified;
  std::string copy;  ///< Its name within a run's folder.
};

struct CasePlan {
  SolverKind kind;
  std::filesystem::path path;  ///< Of the case file.
  RunSettings settings;
  SolverPlan solver;  ///< Its choices include those that are kept.
  std::vector<InputFile> inputs;
  CaseIdentity identity;  ///< As a run stores it: with the overrides applied, and naming the copies of the inputs.

  /// The title and the derived numbers, as lines of text.
  std::string description() const;
};

/// Reads and checks a case, memory included, for a run on `planned_ranks` ranks, which need not be those at hand.
/// Throws the same InputError on every rank.
CasePlan plan_case(const CaseSource& source, const std::vector<SolverKind>& solvers, const Hardware& hardware,
                   int planned_ranks, const std::function<void(const CasePlan&)>& before_further_checks = {});

}  // namespace tacit
