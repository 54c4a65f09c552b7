#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run/solver.hpp"

namespace tacit {

struct CaseSource {
  std::filesystem::path path;
  std::vector<std::string> overrides;  ///< Each KEY=VALUE.
  std::filesystem::path resumed_run;   ///< The folder whose choices are kept, if any.
};

struct CasePlan {
  SolverKind kind;
  std::string text;  ///< With the overrides applied.
  RunSettings settings;
  SolverPlan solver;             ///< Its choices include those that are kept.
  std::filesystem::path folder;  ///< Of the case file.
  FileHashes input_files;        ///< The meshes and tables that it names.

  /// The title and the derived numbers, as lines of text.
  std::string description() const;

  /// Whether an earlier case differs at most in when it stops, what it writes and how it is executed.
  bool has_same_physics_as(const std::string& earlier_text) const;

  /// Refuses to go on from a state that an earlier case made, if the two differ in a key that it depends on.
  /// The record is that run's summary, or the notes of its checkpoint.
  void require_same_state_as(const std::string& earlier_text, const Json& earlier_record,
                             const std::string& earlier_name) const;
  /// Likewise if a file that both name has changed since then, which the cases' texts cannot show.
  void require_same_files_as(const FileHashes& earlier, const std::string& earlier_name) const;
};

/// Reads and checks a case, memory included, for a run on `planned_ranks` ranks, which need not be those at hand.
/// Throws the same InputError on every rank.
CasePlan plan_case(const CaseSource& source, const std::vector<SolverKind>& solvers, const Hardware& hardware,
                   int planned_ranks, const std::function<void(const CasePlan&)>& before_further_checks = {});

}  // namespace tacit
