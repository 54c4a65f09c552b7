// Which cores a rank's threads run on.
#pragma once

#include <optional>
#include <vector>

namespace tacit {

struct Placement {
  int threads = 1;
  int cores = 1;             ///< This rank's fair share; at least 1.
  std::vector<int> pinning;  ///< A processor for each thread, or empty to leave them to the system.
};

/// One processor of each core that this process may use, in the order of the machine's topology.
std::vector<int> usable_cores();

/// Shares the cores among the ranks of one node. `cores_by_rank` holds each one's usable_cores().
Placement place_threads(const std::vector<std::vector<int>>& cores_by_rank, int rank, std::optional<int> threads);

void pin_this_thread(int processor);

/// The size of the last-level cache, divided by the cores that share it.
double cache_bytes_per_core();

}  // namespace tacit
