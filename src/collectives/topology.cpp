#include "collectives/topology.hpp"

#include <sched.h>

#include <atomic>
#include <map>
#include <numeric>
#include <tuple>

#include "collectives/agreement.hpp"

namespace tacit::collectives {
namespace {

/// For each rank, the lowest rank with the same key.
template <class Key>
std::vector<int> lowest_alike(int ranks, Key key) {
  std::map<std::uint64_t, int> lowest;
  std::vector<int> result(ranks);
  for (int rank = 0; rank < ranks; ++rank) result[rank] = lowest.try_emplace(key(rank), rank).first->second;
  return result;
}

/// The ranks that are in the same `whole` as `me`, divided by `part`.
Level divide(const std::vector<int>& order, int me, const std::vector<int>& whole, const std::vector<int>& part) {
  Level level;
  int end = 0;
  for (int place = 0; place < std::ssize(order); ++place) {
    const int rank = order[place];
    if (whole[rank] != whole[me]) continue;
    if (rank == part[me]) level.my_part = static_cast<int>(level.starts.size());
    if (rank == part[rank]) level.starts.push_back(place);
    end = place + 1;
  }
  level.starts.push_back(end);
  return level;
}

}  // namespace

std::vector<Topology::Address> Topology::survey(MPI_Comm ranks, const std::string& switch_name) {
  return gather_from_all(Address{identify_node(), std::hash<std::string>{}(switch_name)}, ranks);
}

Topology::Topology(const Channel& channel, int rank, const std::vector<Address>& addresses)
    : channel_(&channel), rank_(rank), order_(addresses.size()), places_(addresses.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  const std::vector<int> itself = order_;
  const std::vector<int> node = lowest_alike(size(), [&](int r) { return addresses[r].node; });
  const std::vector<int> network_switch =
      lowest_alike(size(), [&](int r) { return addresses[node[r]].network_switch; });
  const std::vector<int> team(size(), 0);

  const auto key = [&](int r) { return std::tuple(network_switch[r], node[r], r); };
  std::sort(order_.begin(), order_.end(), [&](int a, int b) { return key(a) < key(b); });
  for (int place = 0; place < size(); ++place) places_[order_[place]] = place;

  levels_.push_back(divide(order_, rank, node, itself));
  if (node != team) levels_.push_back(divide(order_, rank, network_switch, node));
  if (network_switch != team) levels_.push_back(divide(order_, rank, team, network_switch));
  all_nodes_ = divide(order_, rank, team, node);
}

bool is_crowded(MPI_Comm node) {
  static std::atomic<bool> crowded = false;  // a small team cannot see the ranks outside it
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) std::memset(&cores, 0xff, sizeof cores);
  PMPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node);
  if (size_of(node) > CPU_COUNT(&cores)) crowded = true;
  return crowded;
}

}  // namespace tacit::collectives
