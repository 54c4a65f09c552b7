// What the faces of the box do to a link that crosses them.
#pragma once

#include <array>
#include <optional>

#include "lbm/geometry.hpp"

namespace tacit::lbm {

/// Where the population comes from that arrives in a cell with some direction. Cells are not wrapped.
struct Origin {
  FaceKind kind;  ///< Of the face that the link belongs to; `periodic` if it crosses no other.
  int face;
  Index3 cell;    ///< Sends it. Beyond a pressure face, this is a ghost cell.
  int direction;  ///< In which that cell sends it.
  Index3 writer;  ///< The same cell, or the one that stands in for the ghost.

  bool bounces() const { return kind >= FaceKind::moving_wall; }
};

class Faces {
 public:
  explicit Faces(const FlowCase& flow);

  FaceKind kind(int face) const { return kinds_[face]; }
  Origin origin(Index3 cell, int direction) const;

  /// Where a body cuts the link that leaves a fluid cell. On a face of the box, the face's condition wins.
  std::optional<Hit> cut(const Geometry& geometry, Index3 cell, int direction) const;

 private:
  Index3 size_;
  std::array<FaceKind, 6> kinds_{};
};

/// On which side of a block a cell lies, −1, 0 or 1 along each axis.
Index3 side_of(const Box& block, Index3 cell);

/// Calls visit(first cell, length) for the first cell of the block's row, its middle, and its last cell, as far as
/// they are part of the given stretch. Within each, the cells' links have their origins in the same block.
template <class Visit>
void for_each_uniform_part(const Box& block, Index3 first, Index length, Visit visit) {
  const Index end = first.x + length;
  for (const Index limit : {block.lo.x + 1, block.hi.x - 1, block.hi.x}) {
    const Index stop = std::min(limit, end);
    if (stop <= first.x) continue;
    visit(first, stop - first.x);
    first.x = stop;
  }
}

}  // namespace tacit::lbm
