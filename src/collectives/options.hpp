#pragma once

#include <string>

namespace tacit::collectives {

struct Options {
  bool shared_memory = true;
  std::string multicast_interface;  ///< Empty for no multicast.
  std::string switch_name;          ///< Of the switch that this rank's host hangs on.
};

}  // namespace tacit::collectives
