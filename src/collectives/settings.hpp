#pragma once

#include <mpi.h>

#include <string>

#include "collectives/options.hpp"
#include "collectives/tuning.hpp"

namespace tacit::collectives {

/// What the TACIT_COLL_ variables say.
struct Settings {
  /// Collective. If there is a complaint, it is the same on all ranks, and only `report` can be relied on.
  static Settings from_environment(MPI_Comm ranks);

  /// Whether the user vouches that all ranks have the preload library. Needs no other rank.
  static bool library_is_everywhere();

  Options options;
  Tuning tuning;
  std::size_t warm_up_calls = 64;  ///< Of a new communicator, which the host MPI serves.
  bool trees = true;               ///< If not, the host MPI serves all communicators that span nodes.
  bool report = false;
  std::string complaint;
};

}  // namespace tacit::collectives
