#pragma once

#include <netinet/in.h>

#include <atomic>
#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "collectives/block.hpp"
#include "collectives/descriptor.hpp"

namespace tacit::collectives {

/// Over all teams of this process.
struct DatagramCounts {
  std::atomic<std::uint64_t> sent;
  std::atomic<std::uint64_t> accepted;
  std::atomic<std::uint64_t> dropped;   ///< Stale, duplicate, damaged or foreign.
  std::atomic<std::uint64_t> repaired;  ///< Fragments that came through MPI instead.
};

DatagramCounts& datagram_counts();

/// A set of the fragments of a round.
using Fragments = std::bitset<256>;

/// The data that is multicast before anyone is asked what arrived. All ranks number the rounds alike.
struct Round {
  std::uint64_t number;
  Bytes data;
  std::size_t fragment_bytes;

  std::size_t fragments() const { return Pieces{data.size(), fragment_bytes}.count(); }
  Fragments all() const { return Fragments().set() >> (Fragments().size() - fragments()); }
  /// Of the fragments from `first` up to `end`.
  Bytes bytes(std::size_t first, std::size_t end) const {
    return data.first(std::min(end * fragment_bytes, data.size())).subspan(first * fragment_bytes);
  }
};

/// A team's multicast group. Datagrams may be lost, but none that is not the team's own and whole gets through.
class DatagramSocket {
 public:
  /// The nonce is random and the team's own. If anything fails, there is a complaint.
  DatagramSocket(const std::string& interface, std::uint64_t nonce, bool listens);

  const std::string& complaint() const { return complaint_; }
  /// What fits into the interface's packets.
  std::size_t fragment_bytes() const { return outbox_.size() - sizeof(Header); }
  /// So many fit into the receive buffer.
  std::size_t capacity() const { return capacity_; }

  /// False if the send buffer is full.
  bool try_to_send(const Round& round, std::size_t fragment);
  /// Stores the fragments that have come and strikes them from `missing`. True if there were any.
  bool receive(const Round& round, Fragments& missing);
  void await_datagram(int milliseconds) const;

 private:
  struct Header {
    std::uint64_t checksum;  ///< Of all that follows.
    std::uint64_t nonce;
    std::uint64_t round;
    std::uint32_t fragment;
    std::uint32_t version;
  };

  bool configure(const std::string& interface, bool listens);
  bool fetch();

  Descriptor socket_;
  std::uint64_t nonce_;
  sockaddr_in group_{};
  std::size_t capacity_ = 0;
  std::vector<std::byte> outbox_;
  std::vector<std::byte> inbox_;
  std::size_t inbox_bytes_ = 0;  ///< Of a sound datagram that has not been dealt with yet.
  std::string complaint_;
};

}  // namespace tacit::collectives
