#pragma once

#include <optional>
#include <string>

#include "run/run.hpp"

namespace tacit {

struct Command {
  enum class Kind { print, run, check, init, info };

  Kind kind = Kind::print;
  std::string text;  ///< To print: help, or the version.
  CaseSource source;
  RunOptions run;
  std::optional<int> ranks;
  std::string example;
  std::string example_folder;
};

/// Throws an InputError.
Command parse_command_line(int argc, const char* const* argv);

}  // namespace tacit
