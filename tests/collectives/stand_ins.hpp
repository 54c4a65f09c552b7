// The test program defines some functions of MPI, of the C library and of NVIDIA's driver, and so gets between them and
// the library. Unless told otherwise here, they only pass the call on. With NO_NAME_SERVICE in the environment,
// MPI_Publish_name fails, as it does under some launchers.
#pragma once

#include <mpi.h>
#include <sys/stat.h>

#include <cstddef>

namespace tacit::collectives {

/// Counts this thread's collectives on a communicator that reach the host MPI.
class HostCalls {
 public:
  /// With `swallow`, the host MPI never sees them.
  explicit HostCalls(MPI_Comm watched, bool swallow = false);
  ~HostCalls();
  HostCalls(const HostCalls&) = delete;
  HostCalls& operator=(const HostCalls&) = delete;

  MPI_Comm communicator;
  bool swallows;
  int count = 0;
};

constexpr int real_node = -1;
/// Teams that are made from now on find this rank on that node.
void pretend_node(int node);

/// Of the last file that this thread gave to posix_fallocate.
struct stat& last_reserved_file();

/// As many containers do.
void forbid_reading_other_processes(bool forbidden);

/// Memory that is an error to touch for all but MPI_Pack and MPI_Unpack, as a GPU's is.
struct PretendDevice {
  static constexpr std::size_t bytes = 4096;
  int* address;
  int* back_door;  ///< The same memory, for the test.
};
const PretendDevice& pretend_device();

struct NetworkFaults {
  double loss = 0;    ///< The chance that a receiver misses a datagram.
  bool junk = false;  ///< Each datagram is accompanied by damaged, stale, foreign and duplicate ones.
};
void set_network_faults(NetworkFaults faults);

}  // namespace tacit::collectives
