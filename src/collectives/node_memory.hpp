#pragma once

#include <mpi.h>

#include <span>
#include <string>
#include <vector>

#include "collectives/ring.hpp"

namespace tacit::collectives {

/// The memory that a team's ranks on one node share. It lies in /dev/shm but never has a name there, so only the
/// user's own processes can reach it, and it vanishes with the last of them however they end.
class NodeMemory {
 public:
  /// Stages that run at once need a ring each.
  enum class Way { up, down, slices };
  /// Only with so many ranks in a node is there a ring for slices.
  static constexpr int least_ranks_slicing = 4;

  /// Collective over all `ranks`, of which those in `node` are on this one's node.
  NodeMemory(MPI_Comm ranks, std::span<const int> node);
  ~NodeMemory();
  NodeMemory(const NodeMemory&) = delete;
  NodeMemory& operator=(const NodeMemory&) = delete;

  /// Why it cannot be used; the same on all ranks.
  const std::string& complaint() const { return complaint_; }

  /// For a message of so many bytes. One that goes in slices is never short.
  Ring& ring(Way way, std::size_t bytes) {
    if (way == Way::slices) return rings_.back();
    return rings_[(way == Way::up ? 0 : 2) + (bytes <= short_slots.payload_bytes ? 0 : 1)];
  }

  std::size_t reads_in_a_row = 0;  ///< Messages since this rank last wrote one.

 private:
  /// A short message starts in its stamp's cache line, and a root can be many of them ahead.
  static constexpr Ring::Shape short_slots{.depth = 64, .payload_bytes = 512, .payload_offset = 8};
  static constexpr Ring::Shape long_slots{.depth = 16, .payload_bytes = 16384, .payload_offset = 64};

  void map(int file, int lanes, int my_lane);

  std::byte* memory_ = nullptr;
  std::size_t bytes_ = 0;
  std::vector<Ring> rings_;
  std::string complaint_;
};

}  // namespace tacit::collectives
