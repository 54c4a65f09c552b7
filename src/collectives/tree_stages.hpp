// The stages that follow a tree, in point-to-point messages.
#pragma once

#include "collectives/group.hpp"
#include "collectives/reduction.hpp"
#include "collectives/stage.hpp"
#include "collectives/tree.hpp"

namespace tacit::collectives {

/// The shape that spreads so many bytes soonest.
TreeShape broadcast_shape(int members, std::size_t bytes);

void tree_broadcast(Stage& stage, const Group& group, TreeShape shape, Bytes data);

/// A member with children leaves the result of its subtree in `output`.
void tree_reduce(Stage& stage, const Group& group, TreeShape shape, ConstBytes input, std::byte* output,
                 Reduction reduction);

Started tree_gather(Stage& stage, Group group, Gathering gathering);

}  // namespace tacit::collectives
