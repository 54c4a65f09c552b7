// How the messages of many teams share one communicator. A communicator for each team would use up MPICH's 2,048, and
// making one within a program's collective can wait for ever for an MPI_Comm_idup that is pending beside it.
#pragma once

#include <mpi.h>

#include <bitset>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "collectives/agreement.hpp"
#include "collectives/messages.hpp"

namespace tacit::collectives {

/// A private communicator, whose tags each rank hands out to its teams in ranges.
class Transport {
 public:
  /// Collective.
  explicit Transport(MPI_Comm ranks);

  MPI_Comm communicator() const { return communicator_.handle(); }
  /// Whether this node has more ranks than cores.
  bool crowded() const { return crowded_; }

  /// The first tag of a range that is not in use on this rank, if there is one.
  std::optional<int> claim_tags();
  void release_tags(int first);

 private:
  /// This also bounds the memory and the sockets that a program with thousands of communicators loses to its teams.
  static constexpr int most_teams = 256;

  PrivateCommunicator communicator_;
  bool crowded_;
  std::mutex mutex_;
  std::bitset<most_teams> in_use_;
};

/// A team's share of a transport. A message bears a tag of its receiver's range, so ranks need not agree on one.
class Channel {
 public:
  /// Collective. Null on all ranks if one of them is outside the transport or has no tags left.
  static std::unique_ptr<Channel> open(std::shared_ptr<Transport> transport, MPI_Comm ranks);
  /// Every message to this rank must have been received.
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  const Transport& transport() const { return *transport_; }

  /// By its rank in the team.
  Peer peer(int rank, Tag tag) const {
    const int offset = static_cast<int>(tag);
    return {transport_->communicator(), ranks_[rank], first_tags_[rank] + offset, my_first_tag_ + offset};
  }

 private:
  static constexpr int no_tag = -1;

  explicit Channel(std::shared_ptr<Transport> transport);

  std::shared_ptr<Transport> transport_;
  int my_first_tag_;
  std::vector<int> ranks_;  ///< Of the team's members, in the transport.
  std::vector<int> first_tags_;
};

}  // namespace tacit::collectives
