// Collective operations that are started and then polled.
//
// The order of an allreduce. Every element is combined in the same order, which follows from where the ranks are:
//   1. the ranks of a node, from left to right in rank order: ((r0 + r1) + r2) + r3;
//   2. the nodes of a switch, pairwise in the order of their lowest ranks: (n0 + n1) + (n2 + n3). If their number
//      exceeds a power of two by k, the first 2k are paired off beforehand: ((n0 + n1) + n2) + (n3 + n4);
//   3. the switches, likewise.
// So all ranks get the same bits, whatever the count, the element's index, the timing, and the use of shared memory or
// multicast. On one node that is plain rank order; other placements of the ranks may round differently. A reduce has
// the same rule, with each of the three lists rotated to begin at the root.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "collectives/block.hpp"
#include "collectives/options.hpp"
#include "collectives/reduction.hpp"
#include "collectives/transport.hpp"

namespace tacit::collectives {

/// The ranks of a communicator. All start the same operations in the same order, and a team has one in flight at a
/// time, whose buffers must stay until it is complete. Teams are independent: one thread may poll several, and several
/// threads may have one each. An operation allocates only if it is the largest of its kind and root so far.
class Team {
 public:
  /// Collective and blocking, with the same stages switched on everywhere. The team keeps a communicator of its own.
  explicit Team(MPI_Comm ranks, const Options& options = {});
  /// The same on a channel of these ranks. It makes no communicator, and uses `ranks` only for blocking collectives.
  Team(MPI_Comm ranks, std::unique_ptr<Channel> channel, const Options& options);
  /// Needs no call from the other ranks. Must come before MPI_Finalize, with no operation in flight.
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  void start_barrier();
  void start_broadcast(void* data, std::size_t bytes, int root);
  /// `input` may be `output`, which only the root needs.
  void start_reduce(const void* input, void* output, std::size_t count, Reduction reduction, int root);
  /// `input` may be `output`. For example: start_allreduce(x, x, n, reduction_of<double>(Operator::sum)).
  void start_allreduce(const void* input, void* output, std::size_t count, Reduction reduction);
  /// `all` gets so many bytes from each rank, in rank order. `mine` may be this rank's place in it.
  void start_allgather(const void* mine, void* all, std::size_t bytes);
  /// With a block of `all` for each rank. The list too must stay until the operation is complete.
  void start_allgatherv(const void* mine, void* all, std::span<const Block> blocks);

  /// Does what can be done without waiting, and lets MPI move other messages. True once the operation is complete.
  bool poll();
  /// Polls until then, and gives the core away if other ranks may need it.
  void wait();

  /// Frees the working copy that a reduce or an allgather may have needed, which is as large as its result.
  void release_scratch();

  int nodes() const;
  bool shares_memory() const;
  bool multicasts() const;
  /// Why a stage that was asked for is not in use; the same on all ranks, and empty if all is well.
  const std::string& setback() const;

 private:
  class Planner;
  std::unique_ptr<Planner> planner_;
};

}  // namespace tacit::collectives
