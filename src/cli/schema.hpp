#pragma once

#include <string>

namespace tacit {

/// The JSON Schema of case files. The keys are those that the solvers declare, and the rest is from their reference.
std::string case_schema();

}  // namespace tacit
