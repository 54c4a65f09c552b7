#pragma once

#include <mpi.h>
#include <sys/types.h>

#include <optional>

#include "collectives/block.hpp"

namespace tacit::collectives {

/// The private memory of the other one of two ranks, which the kernel copies from and to.
class PartnerMemory {
 public:
  /// Collective. Empty on both ranks unless the system lets each reach the other.
  static std::optional<PartnerMemory> probe(MPI_Comm pair);

  /// The bare addresses are the partner's. A failure is a std::system_error.
  void read(const std::byte* from, Bytes to) const;
  void write(ConstBytes from, std::byte* to) const;

 private:
  explicit PartnerMemory(pid_t process) : process_(process) {}

  pid_t process_;
};

}  // namespace tacit::collectives
