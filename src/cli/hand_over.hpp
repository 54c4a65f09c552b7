#pragma once

#include <map>
#include <string>

namespace tacit {

/// A command that the Python package carries out.
struct PythonCall {
  std::string function;                          ///< Within tacit_sim, such as "movies:command".
  std::map<std::string, std::string> arguments;  ///< Its keyword arguments, as text.
};

/// Makes the call in the Python that TACIT_PYTHON names, or else in python3, and returns its exit status.
/// Throws an InputError if that Python or the package is missing.
int hand_over(const PythonCall& call);

}  // namespace tacit
