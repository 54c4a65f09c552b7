// Blocking calls for the set-up, where all ranks must come to the same decision.
//
// All are built on short all-to-alls. For a broadcast, a reduction or a gather, Open MPI's coll/han makes communicators
// on first use, which waits for ever beside an MPI_Comm_idup that only some ranks have started.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace tacit::collectives {

int rank_in(MPI_Comm ranks);
int size_of(MPI_Comm ranks);

/// The complaint of the lowest rank that has one.
std::string first_complaint(const std::string& mine, MPI_Comm ranks);

std::uint64_t least_of_all(std::uint64_t mine, MPI_Comm ranks);

/// No rank returns before all have come.
template <class Plain>
std::vector<Plain> gather_from_all(const Plain& mine, MPI_Comm ranks) {
  const std::vector<Plain> copies(size_of(ranks), mine);
  std::vector<Plain> all(copies.size());
  PMPI_Alltoall(copies.data(), sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, ranks);
  return all;
}

/// "WHAT on HOST (what the error number means)"
std::string system_complaint(const std::string& what, int error_number);

std::string host_name();

/// The same for the ranks of one node, and for no others.
std::uint64_t identify_node();

/// A communicator that nobody else sends on, and whose errors end the job.
class PrivateCommunicator {
 public:
  /// Unlike a duplicate, it does not run the copy functions of the program's attributes.
  static PrivateCommunicator like(MPI_Comm ranks);
  /// Those of `ranks` that are on the same host as this one.
  static PrivateCommunicator node_of(MPI_Comm ranks);

  ~PrivateCommunicator() { PMPI_Comm_free(&handle_); }
  PrivateCommunicator(const PrivateCommunicator&) = delete;
  PrivateCommunicator& operator=(const PrivateCommunicator&) = delete;

  MPI_Comm handle() const { return handle_; }

 private:
  explicit PrivateCommunicator(MPI_Comm handle);

  MPI_Comm handle_;
};

}  // namespace tacit::collectives
