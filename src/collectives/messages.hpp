// This layer calls MPI by its PMPI names throughout, so that it never meets the preload library on the way.
#pragma once

#include <mpi.h>

#include <vector>

#include "collectives/block.hpp"

namespace tacit::collectives {

/// Stages that run at once differ in their tags. Successive operations need not, since messages do not overtake.
enum class Tag { up, across, down, never_sent };

struct Peer {
  MPI_Comm communicator;
  int rank;
  int sending_tag;
  int receiving_tag;
};

/// Point-to-point messages in flight.
class Messages {
 public:
  void send(ConstBytes data, Peer to) { start(PMPI_Isend, data, to, to.sending_tag); }
  void receive(Bytes data, Peer from) { start(PMPI_Irecv, data, from, from.receiving_tag); }

  bool done() {
    if (requests_.empty()) return true;
    int all = 0;
    PMPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &all, statuses_.data());
    if (all != 0) requests_.clear();
    return all != 0;
  }

 private:
  template <class Call, class Span>
  void start(Call call, Span data, Peer peer, int tag) {
    const Pieces pieces{data.size(), std::size_t{1} << 30U};  // MPI counts in ints
    for (std::size_t n = 0; n < pieces.count(); ++n) {
      call(data.data() + pieces[n].offset, static_cast<int>(pieces[n].size), MPI_BYTE, peer.rank, tag,
           peer.communicator, &requests_.emplace_back());
    }
    if (statuses_.size() < requests_.size()) statuses_.resize(requests_.size());
  }

  std::vector<MPI_Request> requests_;
  std::vector<MPI_Status> statuses_;  ///< GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short.
};

}  // namespace tacit::collectives
