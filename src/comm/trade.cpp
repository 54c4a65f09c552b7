#include "comm/trade.hpp"

#include <climits>
#include <stdexcept>

namespace tacit {

ByRank<std::byte> trade_bytes(const ByRank<std::byte>& sent, const Communicator& ranks) {
  std::vector<int> sizes(ranks.size());
  for (const auto& [rank, bytes] : sent) {
    if (bytes.size() > INT_MAX) throw std::length_error("a message is larger than 2 GB; use more ranks");
    sizes[rank] = static_cast<int>(bytes.size());
  }
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, sizes.data(), 1, MPI_INT, ranks.handle());

  constexpr int tag = 7;
  ByRank<std::byte> received;
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (sizes[rank] == 0) continue;
    received[rank].resize(sizes[rank]);
    MPI_Irecv(received[rank].data(), sizes[rank], MPI_BYTE, rank, tag, ranks.handle(), &requests.emplace_back());
  }
  for (const auto& [rank, bytes] : sent) {
    if (bytes.empty()) continue;
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag, ranks.handle(),
              &requests.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return received;
}

}  // namespace tacit
