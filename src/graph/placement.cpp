#include "graph/placement.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>

namespace tacit {
namespace {

hwloc_topology_t topology() {
  static const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> loaded = [] {
    hwloc_topology_t machine = nullptr;
    hwloc_topology_init(&machine);
    hwloc_topology_load(machine);
    return std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>(machine, hwloc_topology_destroy);
  }();
  return loaded.get();
}

using ProcessorSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

ProcessorSet empty_set() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

int core_depth() { return hwloc_get_type_or_below_depth(topology(), HWLOC_OBJ_CORE); }

std::vector<int> find_usable_cores() {
  const ProcessorSet allowed = empty_set();
  if (hwloc_get_cpubind(topology(), allowed.get(), HWLOC_CPUBIND_PROCESS) != 0) hwloc_bitmap_fill(allowed.get());
  std::vector<int> cores;
  const ProcessorSet usable = empty_set();
  for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_by_depth(topology(), core_depth(), core)) != nullptr;) {
    hwloc_bitmap_and(usable.get(), core->cpuset, allowed.get());
    if (hwloc_bitmap_iszero(usable.get()) == 0) cores.push_back(hwloc_bitmap_first(usable.get()));
  }
  return cores;
}

}  // namespace

std::vector<int> usable_cores() {
  static const std::vector<int> before_any_pinning = find_usable_cores();
  return before_any_pinning;
}

Placement place_threads(const std::vector<std::vector<int>>& cores_by_rank, int rank, std::optional<int> threads) {
  const std::vector<int>& cores = cores_by_rank[rank];
  std::ptrdiff_t sharers = 0;
  std::ptrdiff_t before = 0;
  bool alike = true;
  for (int other = 0; other < std::ssize(cores_by_rank); ++other) {
    const std::vector<int>& theirs = cores_by_rank[other];
    const bool shares = std::find_first_of(cores.begin(), cores.end(), theirs.begin(), theirs.end()) != cores.end();
    if (other != rank && !shares) continue;
    ++sharers;
    before += other < rank ? 1 : 0;
    alike = alike && theirs == cores;
  }
  const std::ptrdiff_t share = std::ssize(cores) / sharers;
  Placement placement;
  placement.cores = static_cast<int>(std::max<std::ptrdiff_t>(share, 1));
  placement.threads = threads.value_or(placement.cores);
  // A run that leaves cores free is not pinned: two such runs would both take the first cores.
  if (alike && placement.threads == share) {
    placement.pinning.assign(cores.begin() + before * share, cores.begin() + (before + 1) * share);
  }
  return placement;
}

void pin_this_thread(int processor) {
  const ProcessorSet set = empty_set();
  hwloc_bitmap_only(set.get(), processor);
  hwloc_set_cpubind(topology(), set.get(), HWLOC_CPUBIND_THREAD);  // a refusal costs only speed
}

double cache_bytes_per_core() {
  double bytes = 2e6;  // if the machine does not tell
  for (hwloc_obj_t level = hwloc_get_obj_by_depth(topology(), core_depth(), 0); level != nullptr;
       level = level->parent) {
    if (hwloc_obj_type_is_dcache(level->type) == 0 || level->attr->cache.size == 0) continue;
    const unsigned cores = hwloc_get_nbobjs_inside_cpuset_by_depth(topology(), level->cpuset, core_depth());
    bytes = static_cast<double>(level->attr->cache.size) / std::max(cores, 1U);
  }
  return bytes;
}

}  // namespace tacit
