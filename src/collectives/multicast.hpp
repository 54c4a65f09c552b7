// Reliable multicast between the leaders of the nodes. Datagrams carry the data, and a tree of MPI messages makes up
// for what they lose, so even a total loss costs only time.
//
// A short message is passed down the tree unasked, and a leader takes whichever copy comes first. A long one goes in
// rounds that fit into the receive buffers:
//   1. The root multicasts each fragment once, and sends an end mark down the tree. As the mark cannot be lost, nobody
//      needs to guess whether the root is late.
//   2. Once a leader has all fragments, or the mark and then a short silence, and has heard from its children, it tells
//      its parent what it lacks. So the root starts a round only when all have emptied their buffers.
//   3. Each sends its children what they lack, once it has that itself.
#pragma once

#include <string>

#include "collectives/datagrams.hpp"
#include "collectives/group.hpp"
#include "collectives/stage.hpp"

namespace tacit::collectives {

class Multicast {
 public:
  /// Collective over all ranks, since any may become a root. Only the lowest of each node listens.
  Multicast(MPI_Comm ranks, const std::string& interface, bool listens);
  ~Multicast();
  Multicast(const Multicast&) = delete;
  Multicast& operator=(const Multicast&) = delete;

  /// Why it cannot be used; the same on all ranks.
  const std::string& complaint() const { return complaint_; }

  void broadcast(Stage& stage, const Group& leaders, Bytes data);
  /// The other ranks only keep count.
  void sit_out(std::size_t bytes) { next_round_ += rounds_of(bytes).count(); }

 private:
  static constexpr std::size_t short_message_bytes = 512;

  Pieces rounds_of(std::size_t bytes) const { return {bytes, fragments_per_round_ * fragment_bytes_}; }
  bool reaches_everyone(MPI_Comm ranks, bool listens);
  static Started broadcast_short(Stage& stage, Multicast& self, Group leaders, Bytes data);
  static Started send_rounds(Stage& stage, Multicast& self, Group leaders, Bytes data);
  static Started receive_rounds(Stage& stage, Multicast& self, Group leaders, Bytes data);

  DatagramSocket socket_;
  std::string complaint_;
  std::size_t fragment_bytes_ = 0;
  std::size_t fragments_per_round_ = 0;
  std::uint64_t next_round_ = 0;
  /// The parent's copy of a short message, which may still be on its way when the operation is complete.
  std::array<std::byte, short_message_bytes> spare_copy_{};
  Messages spare_copy_arrival_;
};

}  // namespace tacit::collectives
