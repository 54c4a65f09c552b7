// The stages at the top of the hierarchy, after which every member has the result. They take half the steps of going
// up a tree and down again, and no member's link carries more than another's.
#pragma once

#include "collectives/group.hpp"
#include "collectives/reduction.hpp"
#include "collectives/stage.hpp"

namespace tacit::collectives {

/// Recursive doubling, or for a long message recursive halving and then doubling. Either combines in the order of the
/// pairwise tree.
Started exchange_allreduce(Stage& stage, Group group, ConstBytes input, std::byte* output, Reduction reduction);

/// In each step, every member doubles the run of blocks that it has (Bruck's algorithm).
Started exchange_allgather(Stage& stage, Group group, Gathering gathering);

}  // namespace tacit::collectives
