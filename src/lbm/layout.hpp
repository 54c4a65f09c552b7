// Where populations lie in memory: one array for the whole rank, streamed in place.
//
// The pattern is Esoteric Twist (Geier and Schönherr 2017). The link between two neighbouring cells has two slots.
// In one step each cell reads a slot of each of its links and writes it back; in the next, the two cells swap slots.
// So the cells of a step may run in any order, and a cell may take the next step once its neighbours have taken
// this one. A link is stored at the larger of its two cells' coordinates, so a block needs one extra layer per axis.
#pragma once

#include <optional>
#include <vector>

#include "core/box.hpp"
#include "lbm/stencil.hpp"

namespace tacit::lbm {

/// One cell's side of one link: the slot that it reads and then writes in a step.
struct Slot {
  Index code;  ///< Twice the place of the link's first slot, plus 1 if the cell uses the second in even steps.

  TACIT_HD constexpr Index place(Index step, Index direction_stride) const {
    return (code >> 1) + ((code ^ step) & 1) * direction_stride;
  }
  /// The slot that the same cell used one step before.
  TACIT_HD constexpr Slot one_step_earlier() const { return {code ^ 1}; }
  /// The same for a cell further along the row.
  TACIT_HD constexpr Slot operator+(Index cells) const { return {code + 2 * cells}; }
  friend constexpr bool operator==(Slot, Slot) = default;
};

/// A cell's place in its block, or in the layer around it.
struct CellAddress {
  Index place;
  Index row_stride;
  Index plane_stride;

  TACIT_HD constexpr CellAddress operator+(Index3 offset) const {
    return {place + offset.x + offset.y * row_stride + offset.z * plane_stride, row_stride, plane_stride};
  }

  /// Where the cell writes population i > 0, having read the opposite one from there.
  TACIT_HD constexpr Slot outgoing(int i, Index direction_stride) const {
    const Index3 c = velocity(i);
    const CellAddress link = *this + Index3{c.x > 0 ? 1 : 0, c.y > 0 ? 1 : 0, c.z > 0 ? 1 : 0};
    return {2 * (link.place + (i - 1 + i % 2) * direction_stride) + 1 - i % 2};
  }

  /// The place of population i, of any direction, after the collision of `step`.
  TACIT_HD constexpr Index written(int i, Index step, Index direction_stride) const {
    return i == 0 ? place : outgoing(i, direction_stride).place(step, direction_stride);
  }
};

/// Cells that follow each other in a row.
struct Stretch {
  CellAddress address;
  Index3 first;
  Index length;
  Index offset;  ///< Of the first cell's value, in an array that is read or written along with the stretch.
};

class Layout {
 public:
  Layout(std::vector<Box> blocks, int q, Index value_bytes);

  const std::vector<Box>& blocks() const { return blocks_; }
  Index direction_stride() const { return direction_stride_; }
  Index value_count() const { return value_count_; }

  /// For one thread at a time.
  std::optional<int> block_holding(Index3 cell) const;
  CellAddress address(int block, Index3 cell) const { return corners_[block] + (cell - blocks_[block].lo); }
  Slot outgoing(int block, Index3 cell, int i) const { return address(block, cell).outgoing(i, direction_stride_); }

  /// Numbers the rank's rows of cells, block after block.
  Index row(int block, Index3 cell) const {
    const Box& box = blocks_[block];
    return first_rows_[block] + (cell.z - box.lo.z) * box.size().y + cell.y - box.lo.y;
  }
  Index row_count() const { return first_rows_.back(); }

 private:
  std::vector<Box> blocks_;
  std::vector<CellAddress> corners_;
  std::vector<Index> first_rows_{0};
  Index direction_stride_ = 0;
  Index value_count_ = 0;
  mutable std::size_t last_found_ = 0;
};

}  // namespace tacit::lbm
