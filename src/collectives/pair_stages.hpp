// Long messages between just two ranks of a node. Each takes a share, and works straight on the other's buffers. The
// copy into shared memory would be half of all the work here, whereas among more ranks it serves several readers.
#pragma once

#include "collectives/node_memory.hpp"
#include "collectives/partner_memory.hpp"
#include "collectives/reduction.hpp"
#include "collectives/stage.hpp"

namespace tacit::collectives {

struct Pair {
  Ring& ring;  ///< For addresses, and for saying that the work is done.
  const PartnerMemory& partner;
};

void pair_broadcast(Stage& stage, Pair pair, int root, Bytes data);

/// Without a root, both get the result.
void pair_reduce(Stage& stage, Pair pair, std::optional<int> root, ConstBytes input, std::byte* output,
                 Reduction reduction);

}  // namespace tacit::collectives
