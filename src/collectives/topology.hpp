#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "collectives/group.hpp"

namespace tacit::collectives {

/// A node, a switch or the whole team, divided into parts.
struct Level {
  std::vector<int> starts;  ///< As in a Group.
  int my_part = 0;
};

/// Where the ranks of a team are, as one of them sees it.
class Topology {
 public:
  struct Address {
    std::uint64_t node;  ///< Any numbers that tell nodes, and switches, apart.
    std::uint64_t network_switch;
  };

  /// Collective.
  static std::vector<Address> survey(MPI_Comm ranks, const std::string& switch_name);

  Topology(const Channel& channel, int rank, const std::vector<Address>& addresses);

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(order_.size()); }
  int nodes() const { return static_cast<int>(all_nodes_.starts.size()) - 1; }
  /// The ranks by switch and node, each in the order of its lowest rank.
  const std::vector<int>& order() const { return order_; }
  int my_place() const { return places_[rank_]; }

  /// The ranks of my node; if there are more nodes, those of my switch; if there are more switches, all of those.
  std::span<const Level> levels() const { return levels_; }
  const Level& all_nodes() const { return all_nodes_; }

  /// A part is led by the root if it has it, and otherwise by its lowest rank.
  Group group(const Level& level, int root) const {
    const std::vector<int>& starts = level.starts;
    const int place = places_[root];
    if (place < starts.front() || place >= starts.back())
      return {channel_, order_.data(), starts, 0, order_[starts.front()], level.my_part};
    const auto head = static_cast<int>(std::upper_bound(starts.begin(), starts.end(), place) - starts.begin()) - 1;
    const int me = level.my_part - head + (level.my_part < head ? static_cast<int>(starts.size()) - 1 : 0);
    return {channel_, order_.data(), starts, head, root, me};
  }

  int ranks_in_node() const { return static_cast<int>(levels_.front().starts.size()) - 1; }
  /// The ranks of my node, in rank order.
  std::span<const int> my_node() const {
    return std::span(order_).subspan(levels_.front().starts.front(), ranks_in_node());
  }
  /// The `head_part` of my node's group, without the search.
  int head_of_node(int root) const {
    const int part = places_[root] - levels_.front().starts.front();
    return part >= 0 && part < ranks_in_node() ? part : 0;
  }

  bool has_work_in(const Group& group) const { return group.size() > 1 && group.rank(group.me) == rank_; }

 private:
  const Channel* channel_;
  int rank_;
  std::vector<int> order_;
  std::vector<int> places_;  ///< Of each rank in the order.
  std::vector<Level> levels_;
  Level all_nodes_;
};

/// Whether these ranks of one node, or any others that this process has asked about, outnumber their cores. Collective.
bool is_crowded(MPI_Comm node);

}  // namespace tacit::collectives
