// The values that a run took for keys which its case leaves out. They are stored with it, and a resume keeps them.
#pragma once

#include <filesystem>
#include <vector>

#include "run/solver.hpp"

namespace tacit {

/// An object with an entry for each key.
Json choices_to_json(const std::vector<Choice>& choices);

/// Those in a summary, or in the notes of a checkpoint.
std::vector<Choice> choices_in(const Json& record, const SolverKind& kind, const CaseFile& file);

/// Those of the run that a resume would find in this folder; none if it would start afresh. All ranks call it together.
std::vector<Choice> stored_choices(const std::filesystem::path& folder, const SolverKind& kind, const CaseFile& file,
                                   const Communicator& world);

/// Gives the keys that the case leaves out these values, and returns the ones that it took.
std::vector<Choice> assume(const std::vector<Choice>& choices, CaseFile& file);

}  // namespace tacit
