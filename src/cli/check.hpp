#pragma once

#include "cli/command_line.hpp"

namespace tacit {

/// `tacit check`. All ranks call it together. Throws an InputError.
void check_case(const Command& command, const Hardware& hardware);

}  // namespace tacit
