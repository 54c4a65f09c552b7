// What can be told of moving bodies before a run.
#pragma once

#include "geometry/forest/octree.hpp"
#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// Refuses a body that never enters the fluid, that runs into a wall or a fixed body, or that would leave its level.
void check_motion(const FlowCase& flow, const Octree& tree, std::vector<std::string>& warnings);

/// Bodies may overlap from the start, but where one runs into another, the fluid within them has no way out.
struct Intrusion {
  double depth = 0;  ///< In cells of the finest level.
  double time = 0;
  std::string into;
};

/// By which another moving body is entered.
Intrusion deepest_collision(const FlowCase& flow, const Body& body);

inline constexpr double deepest_intrusion = 1.5;

}  // namespace tacit::lbm
