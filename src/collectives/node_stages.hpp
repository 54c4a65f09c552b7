// The stages within a node, through shared memory. A rank's lane is its number in the node.
#pragma once

#include "collectives/group.hpp"
#include "collectives/node_memory.hpp"
#include "collectives/reduction.hpp"
#include "collectives/stage.hpp"

namespace tacit::collectives {

void node_broadcast(Stage& stage, NodeMemory& memory, int head, Bytes data);

/// Only the head needs an output.
void node_reduce(Stage& stage, NodeMemory& memory, int head, ConstBytes input, std::byte* output, Reduction reduction);

/// Each rank combines a slice of every chunk, which the others keep in `slices` until the head has collected it.
void node_reduce_in_slices(Stage& combining, Stage& collecting, NodeMemory& memory, int head, ConstBytes input,
                           std::byte* output, Reduction reduction, Scratch& slices);

/// Each rank combines the whole message for itself.
void node_allreduce(Stage& stage, NodeMemory& memory, ConstBytes input, std::byte* output, Reduction reduction);

/// Each rank combines a slice of every chunk, and then they trade the slices.
void node_allreduce_in_slices(Stage& combining, Stage& trading, NodeMemory& memory, ConstBytes input, std::byte* output,
                              Reduction reduction);

/// The first rank gets the others' blocks.
void node_gather(Stage& stage, NodeMemory& memory, const Group& node, Gathering gathering);

void node_allgather(Stage& stage, NodeMemory& memory, const std::byte* mine, std::byte* all,
                    std::span<const Block> blocks);

}  // namespace tacit::collectives
