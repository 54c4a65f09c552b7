#pragma once

#include <span>
#include <vector>

#include "forest/forest.hpp"
#include "graph/recorder.hpp"
#include "lbm/face_drive.hpp"
#include "lbm/faces.hpp"
#include "lbm/links.hpp"

namespace tacit::lbm {

/// A list for each row of cells. Those of consecutive rows follow each other in memory.
template <class Item>
class RowLists {
 public:
  std::vector<Item> items;

  /// The items added since the last call are the next row's.
  void close_row() { starts_.push_back(items.size()); }
  bool row_is_empty() const { return items.size() == starts_.back(); }

  std::span<Item> rows(Index first, Index count) {
    return {items.data() + starts_[first], items.data() + starts_[first + count]};
  }
  std::span<const Item> rows(Index first, Index count) const {
    return {items.data() + starts_[first], items.data() + starts_[first + count]};
  }

 private:
  std::vector<std::size_t> starts_{0};
};

struct FluidSpan {
  std::int32_t begin;
  std::int32_t end;
};

/// One rank's share of the box: which cells are fluid, and the links that do not simply stream.
struct Mesh {
  /// Throws an InputError, on this rank alone, if a face's formula has no value at one of its links.
  Mesh(const FlowCase& flow, const Forest& forest, int rank);

  Layout layout;
  RowLists<FluidSpan> fluid;
  RowLists<CopyRun> copies;
  RowLists<CutLink> cuts;
  RowLists<OpenCell> open_cells;
  FaceDrive drive;
  Index fluid_cells = 0;
  std::vector<Index> solid_cells;  ///< By body.

  /// Calls visit(stretch) for the fluid cells of a piece, with offsets into an array that holds the piece.
  template <class Visit>
  void for_each_fluid_stretch(const Piece& piece, Visit visit) const {
    for_each_row(piece.cells, [&](Index3 row) {
      for (const FluidSpan& span : fluid.rows(layout.row(piece.block, row), 1)) {
        const Index3 first{std::max<Index>(span.begin, row.x), row.y, row.z};
        const Index length = std::min<Index>(span.end, piece.cells.hi.x) - first.x;
        if (length > 0) visit(Stretch{layout.address(piece.block, first), first, length, piece.cells.offset_of(first)});
      }
    });
  }

  std::vector<Stretch> fluid_stretches(const Piece& piece) const;
  /// The rank's cells in pieces of at most so many, in memory order.
  std::vector<Piece> pieces(Index max_cells) const;
};

/// Where a step finds the population that its origin, in `block`, wrote in the step before.
Slot source_slot(const Layout& layout, int block, const Grid& grid, const Origin& origin);

}  // namespace tacit::lbm
