#pragma once

#include <span>

#include "collectives/transport.hpp"

namespace tacit::collectives {

/// Who works together on one level of the hierarchy: the ranks of a node, or one leader each for some nodes or
/// switches. Members are numbered from the head, which is the member on the root's side.
struct Group {
  const Channel* channel;
  const int* order;             ///< All ranks of the team, by switch and node.
  std::span<const int> starts;  ///< Where in `order` the ranks of each member's part begin, and where the last end.
  int head_part;
  int head_rank;
  int me;

  int size() const { return static_cast<int>(starts.size()) - 1; }
  int part(int member) const { return head_part + member - (head_part + member < size() ? 0 : size()); }
  int rank(int member) const { return member == 0 ? head_rank : order[starts[part(member)]]; }
  Peer peer(int member, Tag tag) const { return channel->peer(rank(member), tag); }
};

/// The buffer of an allgather, with the ranks' blocks by switch and node, so that those of any part lie together.
struct Gathering {
  std::byte* data;
  const std::size_t* offsets;  ///< For each place in the order, and for the end.

  /// What the members from `first` up to `end` stand for, in a group whose head is its first part.
  Bytes of(const Group& group, int first, int end) const {
    return {data + offsets[group.starts[first]], data + offsets[group.starts[end]]};
  }
};

}  // namespace tacit::collectives
