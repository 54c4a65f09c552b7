#pragma once

#include <stdexcept>
#include <string>

namespace tacit {

/// The command or the case cannot be run: status 2. Every rank throws it, and one prints it.
class InputError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The run cannot go on: status 1. Every rank throws it, and one prints it.
/// Any other exception is one rank's alone, and aborts them all.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A result could not be written, through no fault of the case.
class WriteError : public RunError {
  using RunError::RunError;
};

/// For our own bugs, never for the user's mistakes.
inline void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("internal error: expected that ") + what);
}

}  // namespace tacit
