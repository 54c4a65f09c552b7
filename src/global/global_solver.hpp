#pragma once

#include "global/partition.hpp"
#include "run/solver.hpp"

namespace tacit::global {

std::unique_ptr<Solver> make_global_solver(GlobalCase plasma, const Partition& partition, Hardware& hardware);

}  // namespace tacit::global
