#pragma once

#include <string>

namespace tacit {

/// What this program was built with, and what it finds on this machine.
std::string describe_installation();

}  // namespace tacit
